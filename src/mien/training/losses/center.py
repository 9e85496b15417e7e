"""Softmax plus center loss (Wen et al., 2016), with the sepconv paper's self-adapting λ."""

import math
from typing import Any

import torch
from scipy.optimize import brentq
from torch import Tensor

from mien.errors import MienError
from mien.training.losses.softmax import SoftmaxLoss


class CenterLoss(SoftmaxLoss):
    centres: Tensor
    weight: Tensor

    def __init__(
        self,
        centre_rate: float,
        lambda_start: float,
        lambda_limit: float,
        interval: int | None,
        zoom: float | None,
        **run: Any,
    ) -> None:
        """At each step of every `interval`-th epoch, λ grows by the factor 1 + 1/(zoom·epoch).

        By default the interval is a tenth of the run, and the zoom takes λ to its limit as the last
        such epoch that begins within the first nine tenths ends.
        """
        super().__init__(**run)
        if not 0 < lambda_start <= lambda_limit:
            raise MienError("loss.lambda_start must be above 0 and at most loss.lambda_limit.")
        self.centre_rate, self.lambda_limit = centre_rate, lambda_limit
        epochs = run["epochs"]
        # Not in the first epoch: before the classifier has learnt, λ would shrink every feature to 0.
        self.interval = interval or min(max(epochs // 10, 2), epochs)
        last = max(math.ceil(epochs * 9 / 10), self.interval)
        growing = range(self.interval, last + 1, self.interval)
        self.zoom = zoom or _zoom_for(lambda_limit / lambda_start, growing, run["steps_per_epoch"])
        self.register_buffer("centres", torch.zeros(run["classes"], run["features"]))
        self.register_buffer("weight", torch.tensor(lambda_start))

    def forward(self, logits: Tensor, features: Tensor, targets: Tensor) -> Tensor:
        # Σ share·‖x − c‖², expanded so that no batch × classes × features tensor is made.
        distances = (
            features.square().sum(dim=1)
            - 2 * (features * (targets @ self.centres)).sum(dim=1)
            + targets @ self.centres.square().sum(dim=1)
        )
        return super().forward(logits, features, targets) + self.weight * distances.mean() / 2

    @torch.no_grad()
    def after_step(self, features: Tensor, targets: Tensor, epoch: int) -> None:
        totals = torch.cat([targets.T @ features, targets.sum(dim=0)[:, None]], dim=1)
        if torch.distributed.is_available() and torch.distributed.is_initialized():
            torch.distributed.all_reduce(totals)
        sums, counts = totals[:, :-1], totals[:, -1:]
        self.centres += self.centre_rate * (sums - counts * self.centres) / (1 + counts)
        if epoch % self.interval == 0:
            self.weight.mul_(1 + 1 / (self.zoom * epoch)).clamp_(max=self.lambda_limit)

    def curves(self) -> dict[str, float]:
        return {"lambda": self.weight.item()}


def _zoom_for(growth: float, epochs: range, steps: int) -> float:
    def excess(log_zoom: float) -> float:
        return sum(steps * math.log1p(math.exp(-log_zoom) / epoch) for epoch in epochs) - math.log(
            growth
        )

    return math.exp(brentq(excess, -50, 50)) if growth > 1 else math.inf
