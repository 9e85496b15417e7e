"""2×2 max pooling that remembers each winner in one byte, where torch takes eight.

It works on the values' bits, as Numba has no bfloat16.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from mien.training.kernels.compiled import channels_last, images, inlined, kernel

Bits = NDArray[np.signedinteger[Any]]
_INTEGERS = {2: torch.int16, 4: torch.int32, 8: torch.int64}


@inlined
def _beats(first: Any, second: Any) -> Any:
    """Floats are ordered like their bits, but the other way round if both are negative."""
    return (first != second) & ((first > second) ^ ((first < 0) & (second < 0)))


@kernel
def _pick(maps: Bits, result: Bits, winners: NDArray[np.uint8]) -> None:
    for image in images(len(result)):
        for y in range(result.shape[1]):
            for x in range(result.shape[2]):
                for channel in range(result.shape[3]):
                    best, winner = maps[image, 2 * y, 2 * x, channel], np.uint8(0)
                    for corner in range(1, 4):
                        value = maps[image, 2 * y + corner // 2, 2 * x + corner % 2, channel]
                        if _beats(value, best):
                            best, winner = value, np.uint8(corner)
                    result[image, y, x, channel], winners[image, y, x, channel] = best, winner


@kernel
def _spread(gradient: Bits, winners: NDArray[np.uint8], result: Bits) -> None:
    for image in images(len(result)):
        for y in range(result.shape[1]):
            for x in range(result.shape[2]):
                corner = np.uint8(y % 2 * 2 + x % 2)
                for channel in range(result.shape[3]):
                    won = winners[image, y // 2, x // 2, channel] == corner
                    result[image, y, x, channel] = gradient[image, y // 2, x // 2, channel] * won


def _bits(values: Tensor) -> Tensor:
    return values.view(_INTEGERS[values.element_size()])


class HalvingMax(torch.autograd.Function):
    """For maps with even sides."""

    @staticmethod
    def forward(ctx: Any, input: Tensor) -> Tensor:
        maps = channels_last(input)
        count, height, width, depth = ctx.shape = maps.shape
        result = maps.new_empty(count, height // 2, width // 2, depth)
        winners = torch.empty_like(result, dtype=torch.uint8)
        _pick(_bits(maps), _bits(result), winners)
        ctx.save_for_backward(winners)
        return result.permute(0, 3, 1, 2).detach()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Tensor:
        of_maps = gradients[0].new_empty(ctx.shape)
        _spread(_bits(channels_last(gradients[0])), ctx.saved_tensors[0], _bits(of_maps))
        return of_maps.permute(0, 3, 1, 2)
