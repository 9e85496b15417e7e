"""The separable-convolution paper's network. Two switches give all eight of its models."""

from torch import Tensor, nn

from mien.errors import MienError
from mien.training.networks.base import FaceNetwork, dense_head, named, output_size


def separable_convolution(inputs: int, outputs: int) -> nn.Sequential:
    return named(
        depthwise=nn.Conv2d(inputs, inputs, 3, padding=1, groups=inputs, bias=False),
        pointwise=nn.Conv2d(inputs, outputs, 1, bias=False),
    )


def _convolution(inputs: int, outputs: int, kernel: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False)


def _normalised(convolution: nn.Module, outputs: int, relu: bool = True) -> nn.Sequential:
    return nn.Sequential(
        convolution, nn.BatchNorm2d(outputs), *([nn.ReLU(inplace=True)] if relu else [])
    )


def _layer(inputs: int, outputs: int, kernel: int, relu: bool = True) -> nn.Sequential:
    return _normalised(_convolution(inputs, outputs, kernel), outputs, relu)


class WithShortcut(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.main = _layer(64, 64, 3)
        self.shortcut = _layer(64, 64, 3)

    def forward(self, maps: Tensor) -> Tensor:
        total: Tensor = self.main(maps) + self.shortcut(maps)
        return total


class SepConv(FaceNetwork):
    def __init__(
        self,
        classes: int,
        channels: int,
        size: int,
        shortcuts: bool,
        last_block: str,
        dropout: float,
    ) -> None:
        body = named(
            c1=_layer(channels, 64, 1),
            c2=WithShortcut() if shortcuts else _layer(64, 64, 3),
            c3=WithShortcut() if shortcuts else _layer(64, 64, 3),
            pool1=nn.MaxPool2d(2),
            c4=_layer(64, 128, 3),
            pool2=nn.MaxPool2d(2),
            **self._last_block(last_block),
            pool3=nn.MaxPool2d(2),
        )
        head = dense_head(output_size(body, channels, size), [2048, 1024], dropout)
        super().__init__(body, head, 1024, classes, dropout)
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d | nn.Linear):
                nn.init.xavier_uniform_(layer.weight)

    @staticmethod
    def _last_block(kind: str) -> dict[str, nn.Module]:
        if kind == "plain":
            return {"c5": _layer(128, 256, 3), "c6": _layer(256, 128, 3)}
        if kind not in ("regular", "separable"):
            raise MienError(f"last_block is plain, regular or separable, not {kind!r}.")
        middle = (
            separable_convolution(256, 256) if kind == "separable" else _convolution(256, 256, 3)
        )
        return {
            "c5": _layer(128, 256, 1),
            "sc": _normalised(middle, 256),
            "c6": _layer(256, 128, 1, relu=False),
        }
