"""What happens around the loop: the checkpoint after each epoch, and the progress bar."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytorch_lightning as lightning
import torch
from pytorch_lightning.plugins.io import TorchCheckpointIO

from mien.files import replacing
from mien.progress import progress_bar
from mien.training.module import History


class AtomicCheckpoints(TorchCheckpointIO):
    """Lightning's own writer stages the file in the system's temporary folder, where a move can be torn."""

    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None
    ) -> None:
        with replacing(Path(path)) as scratch, scratch.open("wb") as stream:
            try:
                torch.save(checkpoint, stream)
            except RuntimeError as error:  # torch hides a full disk behind an error of its own
                raise (
                    error.__context__ if isinstance(error.__context__, OSError) else error
                ) from None


class EpochEnd(lightning.Callback):
    def __init__(self, checkpoint: Path, report: Callable[[History], None]) -> None:
        self.checkpoint, self.report = checkpoint, report

    def on_train_epoch_end(self, trainer: lightning.Trainer, module: Any) -> None:
        row = module.finish_epoch()
        if trainer.logger:
            trainer.logger.log_metrics(row, step=len(module.history))
        trainer.save_checkpoint(self.checkpoint, weights_only=False)  # i.e. with the optimizer
        if trainer.is_global_zero:
            self.report(module.history)


class Progress(lightning.Callback):
    """One bar for the whole run, so that it shows the time left, and a line for each epoch."""

    def on_train_start(self, trainer: lightning.Trainer, module: Any) -> None:
        steps = int(trainer.num_training_batches)
        self.bar = progress_bar(
            desc="Training",
            total=steps * module.settings.epochs,
            initial=steps * len(module.history),
            miniters=1,
            smoothing=0.01,
            disable=not trainer.is_global_zero,
        )

    def on_train_batch_end(self, *args: Any, **kwargs: Any) -> None:
        self.bar.update()

    def on_train_epoch_end(self, trainer: lightning.Trainer, module: Any) -> None:
        row = module.history[-1]
        if trainer.is_global_zero:
            self.bar.write(
                f"Epoch {len(module.history)}/{module.settings.epochs}: loss {row['train/objective']:.3f}, "
                f"accuracy {row['train/accuracy']:.1%}, leak-free validation {row['validation/accuracy']:.1%}"
            )

    def on_train_end(self, *args: Any, **kwargs: Any) -> None:
        if hasattr(self, "bar"):
            self.bar.close()

    on_exception = on_train_end  # so that the message gets a line of its own
