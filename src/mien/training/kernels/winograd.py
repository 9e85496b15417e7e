"""3×3 convolution with as few as a fifth of the multiplications (Lavin and Gray, 2016).

Tiles of the maps and the filters are evaluated at a few points, multiplied there by one matrix
product for each point, and interpolated back. Each step is linear, so the backward pass is the
same steps transposed.
"""

from functools import cache
from typing import Any

import torch
from torch import Tensor

from mien.training.kernels.compiled import channels_last
from mien.training.kernels.tiles import tile_transform

# Small points and their reciprocals keep the rounding error low.
_POINTS = (0, 1, -1, 2, -0.5, -2, 0.5)
_TILES_PER_THREAD = 128  # as many as keep the steps in the cache
_TRANSFORM_COST = 50  # of one value, in multiplications; fitted to timings


def convolve(maps: Tensor, *weights: Tensor) -> tuple[Tensor, ...]:
    """By each of the weights, with padding 1, in the cheaper way."""
    count, inputs, height, width = maps.shape
    tile = best_tile(count, inputs, height, width, sum(map(len, weights)))
    # In 16 bits the transforms' rounding errors would swamp the result.
    if tile is None or maps.dtype != torch.float32 or torch.is_autocast_enabled("cpu"):
        return tuple(torch.nn.functional.conv2d(maps, weight, padding=1) for weight in weights)
    results: tuple[Tensor, ...] = Winograd.apply(maps, tile, *weights)
    return results


def best_tile(count: int, inputs: int, height: int, width: int, outputs: int) -> int | None:
    """The side of the cheapest output tile, or None if a direct convolution is about as cheap.

    Worked out, not timed, so that a run repeats itself exactly.
    """
    pairs = inputs * outputs

    def cost(tile: int) -> int:
        tiles = count * -(-height // tile) * -(-width // tile)
        transformed = tiles * (inputs + outputs) + pairs
        return (tile + 2) ** 2 * (tiles * pairs + _TRANSFORM_COST * transformed)

    tile = min((2, 3, 4, 6), key=cost)
    return tile if cost(tile) < 0.85 * 9 * count * height * width * pairs else None


class _Transforms:
    """For one size of output tile. Each `_back` is the transpose, for the backward pass."""

    def __init__(self, tile: int) -> None:
        points = torch.tensor(_POINTS[: tile + 1], dtype=torch.float64)

        def evaluation(terms: int) -> Tensor:
            at_infinity = torch.eye(terms, dtype=torch.float64)[-1:]
            return torch.cat([torch.vander(points, terms, increasing=True), at_infinity])

        # Rounded, so that the inverse's zeros are exact and cost nothing.
        inputs = evaluation(tile + 2).inverse().T.round(decimals=12).float()
        outputs = evaluation(tile).T.float()
        self.filters = torch.kron(evaluation(3), evaluation(3)).float()
        self.inputs = tile_transform(inputs, tile, to_points=True)
        self.inputs_back = tile_transform(inputs.T, tile, to_points=False)
        self.outputs = tile_transform(outputs, tile, to_points=False)
        self.outputs_back = tile_transform(outputs.T, tile, to_points=True)


_transforms = cache(_Transforms)


class Winograd(torch.autograd.Function):
    """Stride 1, padding 1, no bias. Several weights share the work on their common input."""

    @staticmethod
    def forward(ctx: Any, maps: Tensor, tile: int, *weights: Tensor) -> tuple[Tensor, ...]:
        transforms = ctx.transforms = _transforms(tile)
        count, inputs, height, width = ctx.shape = maps.shape
        tiles = -(-height // tile) * -(-width // tile)
        chunk = -(-max(_TILES_PER_THREAD * torch.get_num_threads(), inputs * 2) // tiles)
        ctx.chunks = [slice(start, start + chunk) for start in range(0, count, chunk)]
        taps = (weight.permute(2, 3, 0, 1).reshape(9, -1) for weight in weights)
        banks = [(transforms.filters @ each).unflatten(1, (-1, inputs)) for each in taps]
        results = [maps.new_empty(count, height, width, len(weight)) for weight in weights]
        maps, kept = channels_last(maps), []
        for part in ctx.chunks:
            at_points = maps.new_empty(len(transforms.filters), len(maps[part]) * tiles, inputs)
            transforms.inputs(maps[part], at_points)
            for filters, result in zip(banks, results, strict=True):
                transforms.outputs(result[part], at_points @ filters.mT)
            kept.append(at_points)
        ctx.save_for_backward(*banks, *kept)
        return tuple(result.permute(0, 3, 1, 2).detach() for result in results)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        saved, transforms = ctx.saved_tensors, ctx.transforms
        count, inputs, height, width = ctx.shape
        banks, kept = saved[: len(gradients)], saved[len(gradients) :]
        gradients = tuple(map(channels_last, gradients))
        of_maps = banks[0].new_empty(count, height, width, inputs)
        of_banks = [torch.empty_like(filters) for filters in banks]
        for part, at_points in zip(ctx.chunks, kept, strict=True):
            of_points = torch.empty_like(at_points)
            for number, gradient in enumerate(gradients):
                of_products = at_points.new_empty(*at_points.shape[:2], gradient.shape[3])
                transforms.outputs_back(gradient[part], of_products)
                # With beta 0, the first term replaces what the new memory held.
                of_banks[number].baddbmm_(of_products.mT, at_points, beta=min(part.start, 1))
                of_points.baddbmm_(of_products, banks[number], beta=min(number, 1))
            transforms.inputs_back(of_maps[part], of_points)
        of_weights = [
            (transforms.filters.T @ bank.flatten(1)).view(3, 3, -1, inputs).permute(2, 3, 0, 1)
            for bank in of_banks
        ]
        return of_maps.permute(0, 3, 1, 2), None, *of_weights
