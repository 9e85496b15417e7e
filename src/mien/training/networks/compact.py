"""mien's own network: a small residual network shaped for CPU throughput."""

from collections.abc import Sequence

from torch import Tensor, nn

from mien.training.networks.base import FaceNetwork, Standardise, named


def _unit(
    inputs: int, outputs: int, kernel: int = 3, stride: int = 1, pool: bool = False
) -> nn.Sequential:
    # Pooling comes before BatchNorm and ReLU, which then touch a quarter of the memory.
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel // 2, bias=False),
        *([nn.MaxPool2d(2, ceil_mode=True)] if pool else []),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class _Residual(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        total: Tensor = input + super().forward(input)
        return total


class Compact(FaceNetwork):
    """Each stage widens, halves the resolution and adds a residual branch of `depth` convolutions."""

    def __init__(
        self,
        classes: int,
        channels: int,
        size: int,
        stem_width: int,
        stem_kernel: int,
        stem_reduction: str | None,
        widths: Sequence[int],
        depths: Sequence[int],
    ) -> None:
        stride, pool = {"stride": (2, False), "pool": (1, True), None: (1, False)}[stem_reduction]
        body = named(
            standardise=Standardise([0.5], [0.5]),
            stem=_unit(channels, stem_width, stem_kernel, stride, pool),
        )
        inputs = stem_width
        for number, (width, depth) in enumerate(zip(widths, depths, strict=True), start=1):
            branch = [_Residual(*(_unit(width, width) for _ in range(depth)))] if depth else []
            body.add_module(
                f"stage{number}", nn.Sequential(_unit(inputs, width, pool=True), *branch)
            )
            inputs = width
        super().__init__(
            body, nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten()), inputs, classes
        )

    def prepare_for_export(self) -> None:
        # A rising function commutes with the maximum, and next to its convolution BatchNorm is free.
        for unit in list(self.modules()):
            if isinstance(unit, nn.Sequential) and len(unit) == 4:
                _, pool, norm, relu = unit
                if (
                    isinstance(pool, nn.MaxPool2d)
                    and isinstance(norm, nn.BatchNorm2d)
                    and (norm.weight >= 0).all()
                ):
                    unit[1], unit[2], unit[3] = norm, relu, pool
