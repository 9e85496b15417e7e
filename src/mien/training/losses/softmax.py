"""Cross-entropy on class shares."""

from torch import Tensor, nn


class SoftmaxLoss(nn.Module):
    log_prior: Tensor

    def __init__(
        self,
        class_shares: Tensor,
        features: int,
        epochs: int,
        steps_per_epoch: int,
        label_smoothing: float,
        prior_correction: float,
    ) -> None:
        """With `prior_correction` at 1, the network learns scores for equally common classes.

        The first four arguments describe the run. Every loss receives them.
        """
        super().__init__()
        self.label_smoothing = label_smoothing
        self.register_buffer("log_prior", prior_correction * class_shares.clamp_min(1e-6).log())

    def forward(self, logits: Tensor, features: Tensor, targets: Tensor) -> Tensor:
        # Smoothing stays outside the correction, or it would make rare classes win everywhere.
        fit = nn.functional.cross_entropy(logits + self.log_prior, targets)
        return fit.lerp(-logits.log_softmax(dim=1).mean(), self.label_smoothing)

    def after_step(self, features: Tensor, targets: Tensor, epoch: int) -> None:
        """Update any state of the loss's own. `epoch` counts from 1."""

    def curves(self) -> dict[str, float]:
        """Values to log after each epoch."""
        return {}
