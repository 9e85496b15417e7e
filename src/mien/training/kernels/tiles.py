"""Winograd's transforms between maps (N×H×W×C) and points (side²×tiles×C), one tile at a time.

Indices in the innermost loops are unsigned, or each would be checked for counting from the end.
"""

from collections.abc import Callable

import numpy as np
from torch import Tensor

from mien.training.kernels.compiled import Values, images, inlined, kernel

_LANES = 64  # channels taken together: a tile of them stays in the first-level cache

Channels = tuple[np.uint64, np.uint64]
"""The first, and how many."""


def tile_transform(matrix: Tensor, step: int, to_points: bool) -> Callable[[Tensor, Tensor], None]:
    """A loop (maps, points) that applies a matrix to both axes of tiles which lie `step` apart.

    Tiles are zero beyond the maps' edge, and are added up where they overlap. The sizes are
    compiled in, as only then are the loops unrolled and vectorised.
    """
    weights = matrix.contiguous().numpy()
    after, before = weights.shape
    side = before if to_points else after
    frame, half = (side - step) // 2, max(after, before) ** 2 * _LANES

    def loop(maps: Values, points: Values) -> None:
        count, height, width, depth = maps.shape
        rows, columns = -(-height // step), -(-width // step)
        for image in images(count):
            picture = maps[image]
            work = np.zeros(2 * half, np.float32)  # one array, so its halves are known not to meet
            if not to_points:
                picture[:] = 0
            for tile in range(rows * columns):
                top, left = tile // columns * step - frame, tile % columns * step - frame
                number = np.int64(image) * rows * columns + tile
                for start in range(0, depth, _LANES):
                    channels = np.uint64(start), np.uint64(min(_LANES, depth - start))
                    if to_points:
                        _read_tile(picture, top, left, side, channels, work)
                    else:
                        _copy_points(points, number, channels, work, False)
                    _mix(weights, work, 0, half, before * _LANES)
                    for row in range(after):
                        source, target = half + row * before * _LANES, row * after * _LANES
                        _mix(weights, work, source, target, _LANES)
                    if to_points:
                        _copy_points(points, number, channels, work, True)
                    else:
                        _add_tile(picture, top, left, side, channels, work)

    return kernel(loop, f"_{before}_{after}_{step}_{to_points}")


@inlined
def _mix(weights: Values, work: Values, source: int, target: int, length: int) -> None:
    """Multiply the matrix by the rows of `length` that begin at `source`."""
    for along in range(length):
        for row in range(weights.shape[0]):
            total = np.float32(0)
            for term in range(weights.shape[1]):
                if weights[row, term]:
                    total += weights[row, term] * work[source + term * length + along]
            work[target + row * length + along] = total


@inlined
def _copy_points(
    points: Values, tile: np.int64, channels: Channels, work: Values, out: bool
) -> None:
    first, lanes = channels
    for point in range(len(points)):
        at = np.uint64(point * _LANES)
        for lane in range(lanes):
            if out:
                points[point, tile, first + lane] = work[at + lane]
            else:
                work[at + lane] = points[point, tile, first + lane]


@inlined
def _read_tile(
    picture: Values, top: int, left: int, side: int, channels: Channels, work: Values
) -> None:
    first, lanes = channels
    for place in range(side * side):
        y, x, at = top + place // side, left + place % side, np.uint64(place * _LANES)
        inside = 0 <= y < picture.shape[0] and 0 <= x < picture.shape[1]
        for lane in range(lanes):
            work[at + lane] = picture[y, x, first + lane] if inside else np.float32(0)


@inlined
def _add_tile(
    picture: Values, top: int, left: int, side: int, channels: Channels, work: Values
) -> None:
    first, lanes = channels
    for place in range(side * side):
        y, x, at = top + place // side, left + place % side, np.uint64(place * _LANES)
        if 0 <= y < picture.shape[0] and 0 <= x < picture.shape[1]:
            for lane in range(lanes):
                picture[y, x, first + lane] += work[at + lane]
