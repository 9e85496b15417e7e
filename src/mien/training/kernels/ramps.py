"""3×3 convolution of maps that are each relu(slope · pixel + offset) of the same grey pixel.

Between two of the ReLUs' kinks, what a pixel adds to each of its neighbours is a straight line in
its value. So a table of lines stands for the maps, at 2 terms for each tap instead of one for each
map. The result is exact, and so is the gradient, which autograd carries on from the table.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from mien.training.kernels.compiled import Values, channels_last, images, kernel


def convolve_ramps(
    pixels: Tensor, slopes: Tensor, offsets: Tensor, *weights: Tensor
) -> list[Tensor]:
    """Padding 1, for N×H×W pixels, which get no gradient."""
    kinks, order = (-offsets / slopes).detach().nan_to_num().sort(stable=True)
    past_kink = torch.arange(len(kinks) + 1)[:, None] > order.argsort()
    lines = (past_kink != slopes.signbit())[:, None] * torch.stack([slopes, offsets])
    pixels = pixels.contiguous()
    pieces = torch.bucketize(pixels, kinks)
    tables = (torch.einsum("ptm,omyx->pyxto", lines, weight) for weight in weights)
    return [_Lookup.apply(pixels, pieces, table.flatten(3).contiguous()) for table in tables]


@cache
def _loop(depth: int, backward: bool) -> Callable[..., None]:
    """Adds the table's lines up into the maps, or the maps' gradient into a table for each image."""

    def loop(pixels: Values, pieces: NDArray[np.int64], tables: Values, maps: Values) -> None:
        count, height, width = pixels.shape
        for image in images(count):
            table = tables[image] if backward else tables[0]
            for y in range(height):
                if not backward:
                    maps[image, y] = 0
                for down in range(max(1 - y, 0), min(height + 1 - y, 3)):
                    for across in range(3):
                        for x in range(max(1 - across, 0), min(width + 1 - across, width)):
                            source = (image, y + down - 1, x + across - 1)
                            value, piece = pixels[source], pieces[source]
                            for channel in range(depth):
                                if backward:
                                    passed = maps[image, y, x, channel]
                                    table[piece, down, across, channel] += passed * value
                                    table[piece, down, across, depth + channel] += passed
                                else:
                                    slope = table[piece, down, across, channel]
                                    offset = table[piece, down, across, depth + channel]
                                    maps[image, y, x, channel] += slope * value + offset

    return kernel(loop, f"_{depth}_{backward}")


class _Lookup(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, pixels: Tensor, pieces: Tensor, table: Tensor) -> Tensor:
        ctx.save_for_backward(pixels, pieces, table)
        maps = table.new_empty(*pixels.shape, table.shape[-1] // 2)
        _loop(maps.shape[3], backward=False)(pixels, pieces, table[None], maps)
        return maps.permute(0, 3, 1, 2).detach()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, None, Tensor]:
        pixels, pieces, table = ctx.saved_tensors
        tables, gradient = table.new_zeros(len(pixels), *table.shape), channels_last(gradients[0])
        _loop(gradient.shape[3], backward=True)(pixels, pieces, tables, gradient)
        return None, None, tables.sum(0)
