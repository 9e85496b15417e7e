"""Cross-entropy on class shares."""

from torch import Tensor, nn


class SoftmaxLoss(nn.Module):
    def __init__(
        self, classes: int, features: int, epochs: int, steps_per_epoch: int, label_smoothing: float
    ) -> None:
        """The first four arguments describe the run. Every loss receives them."""
        super().__init__()
        self.label_smoothing = label_smoothing

    def forward(self, logits: Tensor, features: Tensor, targets: Tensor) -> Tensor:
        return nn.functional.cross_entropy(logits, targets, label_smoothing=self.label_smoothing)

    def after_step(self, features: Tensor, targets: Tensor, epoch: int) -> None:
        """Update any state of the loss's own. `epoch` counts from 1."""

    def curves(self) -> dict[str, float]:
        """Values to log after each epoch."""
        return {}
