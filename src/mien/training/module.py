"""The Lightning module: one for every network, loss and schedule."""

import time
from collections.abc import Callable
from typing import Any

import pytorch_lightning as lightning
import torch
from torch import Tensor

from mien.errors import MienError
from mien.evaluation.metrics import curve_figures
from mien.training.batches import Batch, seed_for
from mien.training.losses.consistency import disagreement
from mien.training.losses.softmax import SoftmaxLoss
from mien.training.networks.base import FaceNetwork
from mien.training.settings import TrainerSettings

History = list[dict[str, float]]


class ExpressionModule(lightning.LightningModule):
    def __init__(
        self,
        network: FaceNetwork,
        loss: SoftmaxLoss,
        make_optimizer: Callable[[FaceNetwork], torch.optim.Optimizer],
        settings: TrainerSettings,
        seed: int,
    ) -> None:
        super().__init__()
        self.network = network.to(memory_format=torch.channels_last)
        self.loss, self.make_optimizer, self.settings, self.seed = (
            loss,
            make_optimizer,
            settings,
            seed,
        )
        self.history: History = []
        self.best_weights: dict[str, Tensor] = {}
        self._outputs: dict[str, list[Batch]] = {"train": [], "validation": []}
        self._losses: list[Tensor] = []

    def configure_optimizers(self) -> torch.optim.Optimizer:
        optimizer = self.make_optimizer(self.network)
        for group in optimizer.param_groups:
            group["peak_lr"] = group["lr"]
        return optimizer

    def on_train_epoch_start(self) -> None:
        torch.manual_seed(
            seed_for(self.seed, self.current_epoch, self.global_rank + 1, 1)
        )  # dropout
        self._epoch_start = time.perf_counter()
        self._plateau_cuts = self._count_plateaus()
        if self.settings.is_dense_only(self.current_epoch):
            self.network.requires_grad_(False)
            self.network.body.eval()  # BatchNorm's statistics stay as they are too
            for layer in self.network.dense_layers()[-2:]:
                layer.requires_grad_(True)

    def on_train_batch_start(self, batch: Batch, batch_idx: int) -> None:
        steps = self.trainer.num_training_batches
        step, total = self.current_epoch * steps + batch_idx, self.settings.epochs * steps
        factor = min((step + 1) / max(self.settings.warmup * total, 1), 1)
        if self.settings.schedule == "linear":
            factor = min(factor, 1 - step / total)
        factor *= self.settings.plateau_factor**self._plateau_cuts
        if self.settings.is_dense_only(self.current_epoch):
            factor /= 10
        for group in self.trainer.optimizers[0].param_groups:
            group["lr"] = group["peak_lr"] * factor

    def training_step(self, batch: Batch, batch_idx: int) -> Tensor:
        pixels, targets = batch
        features = self.network.features(pixels.contiguous(memory_format=torch.channels_last))
        logits = self.network.classify(features).float()
        with torch.autocast(self.device.type, enabled=False):
            loss: Tensor = self.loss(logits, features.float(), targets) + self.network.penalty()
            if self.settings.consistency:
                loss = loss + self.settings.consistency * disagreement(*logits.chunk(2))
        self._features = features.detach().float()
        self._outputs["train"].append((logits.detach(), targets))
        self._losses.append(loss.detach())
        return loss

    def on_train_batch_end(self, outputs: Any, batch: Batch, batch_idx: int) -> None:
        self.loss.after_step(self._features, batch[1], self.current_epoch + 1)
        if batch_idx % 50 == 49:  # reading a value makes a GPU wait, so not at every step
            self._require_finite(self._losses[-1])

    def validation_step(self, batch: Batch, batch_idx: int) -> None:
        logits = self.network(batch[0].contiguous(memory_format=torch.channels_last))
        self._outputs["validation"].append((logits.float(), batch[1]))

    def finish_epoch(self) -> dict[str, float]:
        """Add this epoch to the history, keep the best weights, and stop if they no longer improve."""
        row = {
            "epoch": self.current_epoch + 1.0,
            "rate": self.trainer.optimizers[0].param_groups[0]["lr"],
        }
        for split, outputs in self._outputs.items():
            logits, targets = (torch.cat(parts).cpu() for parts in zip(*outputs, strict=True))
            self._require_finite(logits)
            figures = curve_figures(logits.softmax(dim=1).numpy(), targets.argmax(dim=1).numpy())
            row |= {f"{split}/{name}": value for name, value in figures.items()}
            outputs.clear()
        row["train/objective"] = self._require_finite(torch.stack(self._losses).mean()).item()
        self._losses.clear()
        row["seconds"] = round(time.perf_counter() - self._epoch_start, 2)
        self.history.append(self.trainer.strategy.broadcast(row | self.loss.curves()))
        if self.best_epoch == len(self.history):
            self.best_weights = {
                name: value.cpu().clone() for name, value in self.network.state_dict().items()
            }
        self.trainer.should_stop = self.is_finished
        return self.history[-1]

    @property
    def best_epoch(self) -> int:
        """By accuracy on the validation faces that copy no training face; then by their loss."""
        best = max(
            self.history, key=lambda row: (row["validation/accuracy"], -row["validation/loss"])
        )
        return int(best["epoch"])

    @property
    def is_finished(self) -> bool:
        patience = self.settings.stop_patience
        stalled = patience is not None and len(
            self.history
        ) - self.best_epoch >= self.settings.in_epochs(patience)
        return stalled or len(self.history) >= self.settings.epochs

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["history"], checkpoint["best_weights"] = self.history, self.best_weights

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.history, self.best_weights = checkpoint["history"], checkpoint["best_weights"]

    def _count_plateaus(self) -> int:
        lowest, waited, cuts = float("inf"), 0, 0
        for row in self.history if self.settings.schedule == "plateau" else ():
            waited = 0 if row["validation/loss"] < lowest else waited + 1
            lowest = min(lowest, row["validation/loss"])
            if waited > self.settings.in_epochs(self.settings.plateau_patience):
                waited, cuts = 0, cuts + 1
        return cuts

    def _require_finite(self, values: Tensor) -> Tensor:
        if not values.isfinite().all():
            raise MienError(
                f"The loss stopped being finite in epoch {self.current_epoch + 1}, so no model was "
                "written. Try a lower optimizer.lr, or trainer.precision=32-true."
            )
        return values
