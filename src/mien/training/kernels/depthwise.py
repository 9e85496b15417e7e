"""Depthwise convolution on maps smaller than the filter, where oneDNN's gradient is up to ten times slower."""

from itertools import product
from typing import Any

import torch
from torch import Tensor, nn


class Depthwise(torch.autograd.Function):
    """One filter for each channel, no dilation, no bias."""

    @staticmethod
    def forward(
        ctx: Any, maps: Tensor, weight: Tensor, stride: tuple[int, int], padding: tuple[int, int]
    ) -> Tensor:
        ctx.save_for_backward(maps, weight)
        ctx.stride, ctx.padding = stride, padding
        return nn.functional.conv2d(maps, weight, None, stride, padding, groups=len(weight))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None, None]:
        (maps, weight), (gradient,) = ctx.saved_tensors, gradients
        of_maps, _, _ = torch.ops.aten.convolution_backward(
            gradient, maps, weight, None, ctx.stride, ctx.padding,
            (1, 1), False, (0, 0), len(weight), (True, False, False),
        )  # fmt: skip
        down, across = ctx.padding
        framed = nn.functional.pad(maps.permute(0, 2, 3, 1), (0, 0, across, across, down, down))
        height, width = weight.shape[2:]
        windows = framed.unfold(1, height, ctx.stride[0]).unfold(2, width, ctx.stride[1])
        gradient = gradient.permute(0, 2, 3, 1)
        of_weight = torch.empty_like(weight)
        for row, column in product(range(height), range(width)):
            of_weight[:, 0, row, column] = (windows[..., row, column] * gradient).sum((0, 1, 2))
        return of_maps, of_weight, None, None
