"""Optimizers. Each function is a `_target_` in conf/optimizer."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from mien.training.hardware import has_fast_bfloat16


def sgd(network: nn.Module, **options: Any) -> torch.optim.Optimizer:
    return torch.optim.SGD(network.parameters(), fused=True, **options)


def adam(network: nn.Module, **options: Any) -> torch.optim.Optimizer:
    return torch.optim.AdamW(network.parameters(), fused=True, **options)


def muon(
    network: nn.Module, lr: float, momentum: float, other_lr: float, weight_decay: float
) -> torch.optim.Optimizer:
    """Muon on the filters that a BatchNorm follows, and AdamW on the rest."""
    filters = dict.fromkeys(_normalised_filters(network))
    others = [parameter for parameter in network.parameters() if parameter not in filters]
    groups: list[dict[str, Any]] = [
        {"params": list(filters), "lr": lr, "momentum": momentum, "orthogonal": True},
        {"params": others, "lr": other_lr, "weight_decay": weight_decay, "orthogonal": False},
    ]
    return _Muon([group for group in groups if group["params"]], {})


def _normalised_filters(network: nn.Module) -> Iterable[Tensor]:
    # Muon resets a filter's length at every step, which is harmless only if BatchNorm undoes it.
    last = None
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d):
            last = layer
        elif isinstance(layer, nn.BatchNorm2d) and last is not None and last.bias is None:
            yield last.weight
            last = None


class _Muon(torch.optim.Optimizer):
    """Muon (Jordan et al., 2024) steps along the orthogonalised momentum."""

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        with torch.no_grad():
            for group in self.param_groups:
                live = [parameter for parameter in group["params"] if parameter.grad is not None]
                if live:
                    (self._step_filters if group["orthogonal"] else self._step_others)(live, group)
        return loss

    def _step_filters(self, filters: list[Any], group: dict[str, Any]) -> None:
        dtype = torch.bfloat16 if has_fast_bfloat16(filters[0].device) else torch.float32
        for weight in filters:
            if not (state := self.state[weight]):
                state["momentum"] = torch.zeros_like(weight)
            momentum = state["momentum"].mul_(group["momentum"]).add_(weight.grad)
            # Viewed in channels-last order, so that flattening copies nothing.
            ahead = weight.grad.add(momentum, alpha=group["momentum"]).permute(0, 2, 3, 1)
            direction = orthogonalise(ahead.flatten(1).to(dtype)).reshape(ahead.shape)
            weight.mul_(len(weight) ** 0.5 / weight.norm())
            weight.permute(0, 2, 3, 1).add_(direction, alpha=-group["lr"])

    def _step_others(self, parameters: list[Any], group: dict[str, Any]) -> None:
        for parameter in parameters:
            if not (state := self.state[parameter]):
                state["mean"], state["square"] = (
                    torch.zeros_like(parameter),
                    torch.zeros_like(parameter),
                )
                state["count"] = parameter.new_zeros(())
        means, squares, counts = (
            [self.state[p][key] for p in parameters] for key in ("mean", "square", "count")
        )
        adamw(
            parameters, [parameter.grad for parameter in parameters], means, squares, [], counts,
            fused=True, amsgrad=False, maximize=False, beta1=0.9, beta2=0.999, eps=1e-8,
            lr=group["lr"], weight_decay=group["weight_decay"],
        )  # fmt: skip


def orthogonalise(matrix: Tensor) -> Tensor:
    """Push the singular values towards one, by three Newton-Schulz steps."""
    tall = matrix.shape[0] > matrix.shape[1]
    wide = matrix.T if tall else matrix
    wide = wide / (wide.norm() + 1e-7)
    for _ in range(3):
        gram = wide @ wide.T
        polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        wide = torch.addmm(wide, polynomial, wide, beta=3.4445)
    return wide.T if tall else wide
