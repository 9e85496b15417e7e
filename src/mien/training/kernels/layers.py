"""Puts the faster kernels into a network, leaving its weights and their names as they are."""

from itertools import pairwise
from typing import cast

import torch
from torch import Tensor, nn

from mien.training.kernels.depthwise import Depthwise
from mien.training.kernels.norm import RectifiedNorm
from mien.training.kernels.pool import HalvingMax
from mien.training.kernels.sepconv import GreyBody, SharedInput
from mien.training.kernels.winograd import convolve
from mien.training.networks.sepconv import SepConv, WithShortcut


def use_fast_kernels(network: nn.Module) -> None:
    """For training only: such a network does not export."""
    for layer in list(network.modules()):
        # A forward method of its own might use BatchNorm's output for something else too.
        if isinstance(layer, nn.Sequential) and type(layer).forward is nn.Sequential.forward:
            for place, (first, second) in enumerate(pairwise(list(layer))):
                if (type(first), type(second)) == (nn.BatchNorm2d, nn.ReLU):
                    first.__class__, first.act = _NormAndRelu, second
                    layer[place + 1] = nn.Identity()
        elif type(layer).__name__ == "BatchNormAct2d":  # timm's, which takes a second to import
            if type(layer.act) in (nn.ReLU, nn.ReLU6) and type(layer.drop) is nn.Identity:
                layer.__class__ = _NormAndRelu
        elif type(layer) is SepConv and layer.get_parameter("body.c1.0.weight").shape[1] == 1:
            layer.body.__class__ = GreyBody
        elif type(layer) is WithShortcut:
            layer.__class__ = SharedInput
        elif type(layer) is nn.MaxPool2d:
            if (layer.kernel_size, layer.stride, layer.padding, layer.dilation) == (2, 2, 0, 1):
                layer.__class__ = _HalvingLayer
        elif type(layer) is nn.Conv2d and (layer.dilation, layer.padding_mode) == ((1, 1), "zeros"):
            shape = (layer.kernel_size, layer.stride, layer.padding, layer.groups)
            if shape == ((3, 3), (1, 1), (1, 1), 1):
                layer.__class__ = _WinogradLayer
            elif 1 < layer.groups == layer.in_channels == layer.out_channels and isinstance(
                layer.padding, tuple
            ):
                layer.__class__ = _DepthwiseLayer


def _with_bias(maps: Tensor, bias: Tensor | None) -> Tensor:
    return maps if bias is None else maps.add_(bias.view(-1, 1, 1))


class _WinogradLayer(nn.Conv2d):
    def forward(self, input: Tensor) -> Tensor:
        return _with_bias(convolve(input, self.weight)[0], self.bias)


class _DepthwiseLayer(nn.Conv2d):
    def forward(self, input: Tensor) -> Tensor:
        if min(input.shape[2:]) >= self.kernel_size[0] + self.stride[0] - 1:
            return super().forward(input)
        with torch.autocast("cpu", enabled=False):
            maps = Depthwise.apply(input.to(self.weight), self.weight, self.stride, self.padding)
        return _with_bias(maps, self.bias).to(input)


class _HalvingLayer(nn.MaxPool2d):
    def forward(self, input: Tensor) -> Tensor:
        usual = not (input.shape[2] % 2 or input.shape[3] % 2 or self.return_indices)
        return cast(Tensor, HalvingMax.apply(input) if usual else super().forward(input))


class _NormAndRelu(nn.BatchNorm2d):
    act: nn.Module

    def forward(self, input: Tensor) -> Tensor:
        usual = self.affine and self.track_running_stats and self.momentum is not None
        if usual and self.training and input.dtype == torch.float32 and len(input) > 1:
            return cast(Tensor, RectifiedNorm.apply(input, self.weight, self.bias, self))
        return cast(Tensor, self.act(super().forward(input)))
