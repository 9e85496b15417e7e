"""3×3 convolution with as few as a fifth of the multiplications (Lavin and Gray, 2016).

Tiles of the maps and the filters are evaluated at a few points, multiplied there by one matrix
product for each point, and interpolated back. Each step is linear, so the backward pass is the
same steps transposed.
"""

from functools import cache
from typing import Any

import torch
from torch import Tensor

# Small points and their reciprocals keep the rounding error low.
_POINTS = (0, 1, -1, 2, -0.5, -2, 0.5)
_TILES_PER_THREAD = 128  # as many as keep the steps in the cache
_TRANSFORM_COST = 50  # of one value, in multiplications; fitted to timings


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


@cache
def _matrices(tile: int) -> tuple[Tensor, Tensor, Tensor]:
    """The transforms of an input tile and a filter, and the one back to an output tile."""
    points = torch.tensor(_POINTS[: tile + 1], dtype=torch.float64)

    def evaluation(terms: int) -> Tensor:
        at_infinity = torch.eye(terms, dtype=torch.float64)[-1:]
        return torch.cat([torch.vander(points, terms, increasing=True), at_infinity])

    to_points = evaluation(tile + 2).inverse().T
    filters = torch.kron(evaluation(3), evaluation(3))
    return to_points.float().contiguous(), filters.float(), evaluation(tile).T.float().contiguous()


def _both_axes(matrix: Tensor, tiles: Tensor, depth: int) -> Tensor:
    """Apply a matrix to the first two axes of side×side×tiles×depth."""
    after, before = matrix.shape
    rows = (matrix @ tiles.reshape(before, -1)).view(after, before, -1)
    return torch.bmm(matrix.expand(after, -1, -1), rows).view(after * after, -1, depth)


def _tiles(maps: Tensor, side: int, step: int) -> Tensor:
    """N×H×W×C, viewed as side×side×N×rows×columns×C."""
    return maps.unfold(1, side, step).unfold(2, side, step).permute(4, 5, 0, 1, 2, 3)


def _padded(maps: Tensor, before: int, height: int, width: int) -> Tensor:
    right, bottom = width - maps.shape[2] - before, height - maps.shape[1] - before
    if before == right == bottom == 0:
        return maps
    return torch.nn.functional.pad(maps, (0, 0, before, right, before, bottom))


class Winograd(torch.autograd.Function):
    """Stride 1, padding 1, no bias."""

    @staticmethod
    def forward(ctx: Any, maps: Tensor, weight: Tensor, tile: int) -> Tensor:
        to_points, filter_to_points, from_points = _matrices(tile)
        count, inputs, height, width = maps.shape
        rows, columns = -(-height // tile), -(-width // tile)
        filters = filter_to_points @ weight.permute(2, 3, 0, 1).reshape(9, -1)
        filters = filters.view(-1, len(weight), inputs)
        tiles = max(_TILES_PER_THREAD * torch.get_num_threads(), inputs * 2)
        ctx.chunk, ctx.tile, ctx.shape = -(-tiles // (rows * columns)), tile, maps.shape
        result = maps.new_empty(count, rows * tile, columns * tile, len(weight))
        kept = []
        for part, target in zip(
            maps.permute(0, 2, 3, 1).split(ctx.chunk), result.split(ctx.chunk), strict=True
        ):
            framed = _padded(part, 1, rows * tile + 2, columns * tile + 2)
            kept.append(_both_axes(to_points, _tiles(framed, tile + 2, tile), inputs))
            outputs = _both_axes(from_points, kept[-1] @ filters.mT, len(weight))
            _tiles(target, tile, tile).copy_(
                outputs.view(tile, tile, -1, rows, columns, len(weight))
            )
        ctx.save_for_backward(filters, *kept)
        return result[:, :height, :width].contiguous().permute(0, 3, 1, 2).detach()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        filters, *kept = ctx.saved_tensors
        tile, (count, inputs, height, width) = ctx.tile, ctx.shape
        to_points, filter_to_points, from_points = _matrices(tile)
        rows, columns, outputs = -(-height // tile), -(-width // tile), filters.shape[1]
        of_maps = filters.new_empty(count, height, width, inputs)
        of_filters = torch.empty_like(filters)
        parts = gradients[0].permute(0, 2, 3, 1).split(ctx.chunk)
        for number, (part, target) in enumerate(zip(parts, of_maps.split(ctx.chunk), strict=True)):
            framed = _padded(part, 0, rows * tile, columns * tile)
            at_points = _both_axes(from_points.T, _tiles(framed, tile, tile), outputs)
            of_filters.baddbmm_(at_points.mT, kept[number], beta=min(number, 1))
            of_tiles = _both_axes(to_points.T, at_points @ filters, inputs)
            of_tiles = of_tiles.view(tile + 2, tile + 2, -1, rows, columns, inputs)
            target.copy_(_overlap_and_add(of_tiles, tile)[:, 1 : height + 1, 1 : width + 1])
        of_weight = (filter_to_points.T @ of_filters.flatten(1)).view(3, 3, outputs, inputs)
        return of_maps.permute(0, 3, 1, 2), of_weight.permute(2, 3, 0, 1), None


def _overlap_and_add(tiles: Tensor, step: int) -> Tensor:
    side, _, count, rows, columns, depth = tiles.shape
    total = tiles.new_zeros(count, rows * step + 2, columns * step + 2, depth)
    places = _tiles(total, side, step)
    # Within each of these four parts no two tiles overlap.
    for down in (slice(step), slice(step, None)):
        for across in (slice(step), slice(step, None)):
            places[down, across].add_(tiles[down, across])
    return total
