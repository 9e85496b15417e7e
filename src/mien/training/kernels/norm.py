"""BatchNorm and ReLU as one step, which moves about half as much memory as the two."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from mien.training.kernels.compiled import Values, channels_last, images, kernel


@kernel
def _moments(maps: Values, centre: Values, sums: Values) -> None:
    for image in images(len(maps)):
        for place in range(maps.shape[1]):
            for channel in range(maps.shape[2]):
                value = maps[image, place, channel] - centre[channel]
                sums[0, image, channel] += value
                sums[1, image, channel] += value * value


@kernel
def _rectify(maps: Values, gain: Values, shift: Values, result: Values) -> None:
    for image in images(len(maps)):
        for place in range(maps.shape[1]):
            for channel in range(maps.shape[2]):
                value = maps[image, place, channel] * gain[channel] + shift[channel]
                result[image, place, channel] = np.float32(0) if value <= 0 else value


@kernel
def _gradient_sums(maps: Values, gradient: Values, terms: Values, sums: Values) -> None:
    for image in images(len(maps)):
        for place in range(maps.shape[1]):
            for channel in range(maps.shape[2]):
                value, passed = maps[image, place, channel], gradient[image, place, channel]
                if value * terms[0, channel] + terms[1, channel] <= 0:
                    passed = np.float32(0)
                sums[0, image, channel] += passed
                sums[1, image, channel] += passed * (value - terms[2, channel])


@kernel
def _gradient(maps: Values, gradient: Values, terms: Values, result: Values) -> None:
    for image in images(len(maps)):
        for place in range(maps.shape[1]):
            for channel in range(maps.shape[2]):
                value, passed = maps[image, place, channel], gradient[image, place, channel]
                if value * terms[0, channel] + terms[1, channel] <= 0:
                    passed = np.float32(0)
                explained = terms[3, channel] + terms[4, channel] * (value - terms[2, channel])
                result[image, place, channel] = terms[0, channel] * (passed - explained)


def remember(layer: Any, mean: Tensor, variance: Tensor, count: int) -> None:
    """Update a BatchNorm layer's running statistics with those of `count` values."""
    layer.running_mean.lerp_(mean, layer.momentum)
    layer.running_var.lerp_(variance * count / (count - 1), layer.momentum)
    layer.num_batches_tracked += 1


class RectifiedNorm(torch.autograd.Function):
    """In training mode; it also updates the layer's running statistics."""

    @staticmethod
    def forward(ctx: Any, input: Tensor, weight: Tensor, bias: Tensor, layer: Any) -> Tensor:
        grid = channels_last(input)
        maps, result = grid.flatten(1, 2), torch.empty_like(grid)
        count = maps.shape[0] * maps.shape[1]
        # Moments about a rough mean lose no digits when they are subtracted.
        centre, sums = maps[:, maps.shape[1] // 2].mean(0), maps.new_zeros(2, len(maps), len(bias))
        _moments(maps, centre, sums)
        offset, square = sums.sum(1) / count
        mean, variance = centre + offset, (square - offset**2).clamp_(min=0)
        remember(layer, mean, variance, count)
        scale = (variance + layer.eps).rsqrt()
        gain = weight * scale
        shift = bias - mean * gain
        _rectify(maps, gain, shift, result.flatten(1, 2))
        ctx.save_for_backward(maps, torch.stack([gain, shift, mean]), scale)
        return result.permute(0, 3, 1, 2).detach()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        maps, terms, scale = ctx.saved_tensors
        grid = channels_last(gradients[0])
        gradient, of_maps = grid.flatten(1, 2), torch.empty_like(grid)
        sums = maps.new_zeros(2, len(maps), len(scale))
        _gradient_sums(maps, gradient, terms, sums)
        of_bias, along_maps = sums.sum(1)
        means = torch.stack([of_bias, along_maps * scale**2]) / (maps.shape[0] * maps.shape[1])
        _gradient(maps, gradient, torch.cat([terms, means]), of_maps.flatten(1, 2))
        return of_maps.permute(0, 3, 1, 2), along_maps * scale, of_bias, None
