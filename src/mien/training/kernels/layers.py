"""Puts the faster kernels into a network, leaving its weights and their names as they are."""

import torch
from torch import Tensor, nn

from mien.training.kernels.depthwise import Depthwise
from mien.training.kernels.winograd import Winograd, best_tile


def use_fast_kernels(network: nn.Module) -> None:
    """For training only: such a network does not export."""
    for layer in network.modules():
        if type(layer) is nn.Conv2d and (layer.dilation, layer.padding_mode) == ((1, 1), "zeros"):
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
        count, inputs, height, width = input.shape
        tile = best_tile(count, inputs, height, width, self.out_channels)
        # In 16 bits the transforms' rounding errors would swamp the result.
        if tile is None or input.dtype != torch.float32 or torch.is_autocast_enabled("cpu"):
            return super().forward(input)
        return _with_bias(Winograd.apply(input, self.weight, tile), self.bias)


class _DepthwiseLayer(nn.Conv2d):
    def forward(self, input: Tensor) -> Tensor:
        if min(input.shape[2:]) >= self.kernel_size[0] + self.stride[0] - 1:
            return super().forward(input)
        with torch.autocast("cpu", enabled=False):
            maps = Depthwise.apply(input.to(self.weight), self.weight, self.stride, self.padding)
        return _with_bias(maps, self.bias).to(input)
