"""The shape that all networks share, so that any of them works with any loss."""

from collections import OrderedDict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from mien.errors import MienError


class FaceNetwork(nn.Module):
    """Maps N×C×H×W pixels between 0 and 1 to logits: convolutions, dense layers, classifier."""

    def __init__(
        self, body: nn.Module, head: nn.Module, features: int, classes: int, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.body = body
        self.head = head
        self.dropout = nn.Dropout(dropout)
        self.classifier = nn.Linear(features, classes)

    def features(self, pixels: Tensor) -> Tensor:
        """The classifier's input before dropout, whose noise a center loss would punish."""
        features: Tensor = self.head(self.body(pixels))
        return features

    def classify(self, features: Tensor) -> Tensor:
        logits: Tensor = self.classifier(self.dropout(features))
        return logits

    def forward(self, pixels: Tensor) -> Tensor:
        return self.classify(self.features(pixels))

    def dense_layers(self) -> list[nn.Linear]:
        return [
            *(layer for layer in self.head.modules() if isinstance(layer, nn.Linear)),
            self.classifier,
        ]

    def prepare_for_export(self) -> None:
        """Rearrange the trained layers into an equal form that runs faster."""

    def penalty(self) -> Tensor | float:
        """A regulariser of the network's own, added to the loss."""
        return 0.0


class Standardise(nn.Module):
    """Subtracts a mean and divides by a spread. Grey input is spread over their channels."""

    mean: Tensor
    gain: Tensor

    def __init__(self, mean: Sequence[float], spread: Sequence[float]) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(mean).view(1, -1, 1, 1), persistent=False)
        self.register_buffer("gain", 1 / torch.tensor(spread).view(1, -1, 1, 1), persistent=False)

    def forward(self, pixels: Tensor) -> Tensor:
        return (pixels - self.mean) * self.gain


def named(**layers: nn.Module) -> nn.Sequential:
    return nn.Sequential(OrderedDict(layers))


def dense_head(
    inputs: int,
    widths: Sequence[int],
    dropout: float,
    activation: type[nn.Module] = nn.ReLU,
    dropout_first: bool = False,
) -> nn.Sequential:
    """Flatten, then dense layers, with dropout between them."""
    layers: list[nn.Module] = [nn.Flatten()]
    for number, width in enumerate(widths):
        if number or dropout_first:
            layers.append(nn.Dropout(dropout))
        layers += [nn.Linear(inputs, width), activation()]
        inputs = width
    return nn.Sequential(*layers)


def output_size(body: nn.Module, channels: int, size: int) -> int:
    try:
        with torch.no_grad():
            return int(body.eval()(torch.zeros(1, channels, size, size)).numel())
    except (RuntimeError, AssertionError) as error:
        raise MienError(
            f"This network cannot take {size}×{size} faces; change preprocess.size. ({error})"
        ) from error
    finally:
        body.train()


def as_input(faces: Tensor) -> Tensor:
    """Stored crops (N×H×W×C bytes) as a network takes them."""
    return faces.float().permute(0, 3, 1, 2) * (1 / 255)  # ONNX Runtime divides ten times slower


def as_faces(pixels: Tensor) -> np.ndarray:
    """The way back from `as_input`."""
    return (
        pixels.mul(255).round().clamp(0, 255).byte().permute(0, 2, 3, 1).contiguous().cpu().numpy()
    )
