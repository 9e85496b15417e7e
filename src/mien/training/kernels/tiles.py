"""Winograd's transforms between maps (N×H×W×C) and points (side²×tiles×C), one tile at a time."""

from collections.abc import Callable

import numpy as np
from torch import Tensor

from mien.training.kernels.compiled import Values, images, kernel

_LANES = 64  # channels taken together: a tile of them stays in the first-level cache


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
            work = np.zeros(2 * half, np.float32)  # one array, so its halves are known not to meet
            if not to_points:
                maps[image] = 0
            for tile in range(rows * columns):
                top, left = tile // columns * step - frame, tile % columns * step - frame
                number = np.int64(image) * rows * columns + tile
                for start in range(0, depth, _LANES):
                    # Unsigned, or each index would be checked for counting from the end.
                    first, lanes = np.uint64(start), np.uint64(min(_LANES, depth - start))
                    for place in range(before * before):
                        y, x, at = (
                            top + place // side,
                            left + place % side,
                            np.uint64(place * _LANES),
                        )
                        if not to_points:
                            for lane in range(lanes):
                                work[at + lane] = points[place, number, first + lane]
                        elif 0 <= y < height and 0 <= x < width:
                            for lane in range(lanes):
                                work[at + lane] = maps[image, y, x, first + lane]
                        else:
                            for lane in range(lanes):
                                work[at + lane] = 0
                    for along in range(before * _LANES):
                        for row in range(after):
                            total = np.float32(0)
                            for term in range(before):
                                if weights[row, term]:
                                    total += (
                                        weights[row, term] * work[term * before * _LANES + along]
                                    )
                            work[half + row * before * _LANES + along] = total
                    for row in range(after):
                        for along in range(_LANES):
                            for column in range(after):
                                total = np.float32(0)
                                for term in range(before):
                                    if weights[column, term]:
                                        total += (
                                            weights[column, term]
                                            * work[half + (row * before + term) * _LANES + along]
                                        )
                                work[(row * after + column) * _LANES + along] = total
                    for place in range(after * after):
                        y, x, at = (
                            top + place // side,
                            left + place % side,
                            np.uint64(place * _LANES),
                        )
                        if to_points:
                            for lane in range(lanes):
                                points[place, number, first + lane] = work[at + lane]
                        elif 0 <= y < height and 0 <= x < width:
                            for lane in range(lanes):
                                maps[image, y, x, first + lane] += work[at + lane]

    return kernel(loop)
