"""The separable-convolution paper's first layers, which hold most of its work."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, cast

import torch
from torch import Tensor, nn

from mien.training.kernels.norm import remember
from mien.training.kernels.ramps import convolve_ramps
from mien.training.kernels.winograd import convolve
from mien.training.networks.sepconv import WithShortcut


class SharedInput(WithShortcut):
    def forward(self, maps: Tensor) -> Tensor:
        return _finish(self, convolve(maps, *_weights(self)))


class GreyBody(nn.Sequential):
    """c1 turns each pixel into 64 ramps of it, so c2 can do without c1's maps."""

    def forward(self, input: Tensor) -> Tensor:
        if input.dtype != torch.float32:
            return cast(Tensor, super().forward(input))
        with torch.autocast("cpu", enabled=False):
            slopes, offsets = _ramps(input, *self.get_submodule("c1").children())
            maps = _finish(
                self[1], convolve_ramps(input[:, 0], slopes, offsets, *_weights(self[1]))
            )
        for layer in islice(self, 2, None):
            maps = layer(maps)
        return maps


def _ramps(pixels: Tensor, convolution: Any, norm: Any, *_: nn.Module) -> tuple[Tensor, Tensor]:
    weight = convolution.weight.flatten()
    mean, variance = norm.running_mean, norm.running_var
    if norm.training:
        mean, variance = weight * pixels.mean(), weight**2 * pixels.var(correction=0)
        remember(norm, mean.detach(), variance.detach(), pixels.numel())
    gain = norm.weight * (variance + norm.eps).rsqrt()
    return weight * gain, norm.bias - mean * gain


def _paths(block: Any) -> list[Any]:
    return list(block.children()) if isinstance(block, WithShortcut) else [block]


def _weights(block: nn.Module) -> list[Tensor]:
    return [path[0].weight for path in _paths(block)]


def _finish(block: nn.Module, convolved: Sequence[Tensor]) -> Tensor:
    first, *others = (path[1:](maps) for path, maps in zip(_paths(block), convolved, strict=True))
    total: Tensor = sum(others, first)
    return total
