"""BatchNorm and ReLU or ReLU6 as one step, which moves about half as much memory as the two."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mien.training.kernels.compiled import Values, channels_last, images, inlined, kernel

_GAIN, _SHIFT, _MEAN = range(3)  # the rows of `terms`


@kernel
def _moments(maps: Values, centre: Values, sums: Values) -> None:
    for image in images(len(maps)):
        for place in range(maps.shape[1]):
            for channel in range(maps.shape[2]):
                value = maps[image, place, channel] - centre[channel]
                sums[0, image, channel] += value
                sums[1, image, channel] += value * value


@kernel
def _rectify(maps: Values, terms: Values, ceiling: np.float32, result: Values) -> None:
    for image in images(len(maps)):
        for place in range(maps.shape[1]):
            for channel in range(maps.shape[2]):
                value = maps[image, place, channel] * terms[_GAIN, channel] + terms[_SHIFT, channel]
                value = np.float32(0) if value <= np.float32(0) else value  # a NaN stays one
                result[image, place, channel] = ceiling if value >= ceiling else value


@inlined
def _passed(gradient: np.float32, normalised: np.float32, ceiling: np.float32) -> np.float32:
    return gradient * np.float32((normalised > np.float32(0)) & (normalised < ceiling))


@kernel
def _gradient_sums(
    maps: Values, gradient: Values, terms: Values, ceiling: np.float32, sums: Values
) -> None:
    for image in images(len(maps)):
        for place in range(maps.shape[1]):
            for channel in range(maps.shape[2]):
                value = maps[image, place, channel]
                normalised = value * terms[_GAIN, channel] + terms[_SHIFT, channel]
                passed = _passed(gradient[image, place, channel], normalised, ceiling)
                sums[0, image, channel] += passed
                sums[1, image, channel] += passed * (value - terms[_MEAN, channel])


@kernel
def _gradient(
    maps: Values, gradient: Values, terms: Values, ceiling: np.float32, fit: Values, result: Values
) -> None:
    """What is left of the gradient once the line that fits it over the batch is taken out."""
    for image in images(len(maps)):
        for place in range(maps.shape[1]):
            for channel in range(maps.shape[2]):
                value = maps[image, place, channel]
                normalised = value * terms[_GAIN, channel] + terms[_SHIFT, channel]
                passed = _passed(gradient[image, place, channel], normalised, ceiling)
                line = fit[0, channel] + fit[1, channel] * (value - terms[_MEAN, channel])
                result[image, place, channel] = terms[_GAIN, channel] * (passed - line)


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
        ctx.ceiling = torch.tensor(6.0 if isinstance(layer.act, nn.ReLU6) else torch.inf)
        terms = torch.stack([gain, bias - mean * gain, mean])
        _rectify(maps, terms, ctx.ceiling, result.flatten(1, 2))
        ctx.save_for_backward(maps, terms, scale)
        return result.permute(0, 3, 1, 2).detach()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        maps, terms, scale = ctx.saved_tensors
        grid = channels_last(gradients[0])
        gradient, of_maps = grid.flatten(1, 2), torch.empty_like(grid)
        sums = maps.new_zeros(2, len(maps), len(scale))
        _gradient_sums(maps, gradient, terms, ctx.ceiling, sums)
        of_bias, along_maps = sums.sum(1)
        fit = torch.stack([of_bias, along_maps * scale**2]) / (maps.shape[0] * maps.shape[1])
        _gradient(maps, gradient, terms, ctx.ceiling, fit, of_maps.flatten(1, 2))
        return of_maps.permute(0, 3, 1, 2), along_maps * scale, of_bias, None
