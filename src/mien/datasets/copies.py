"""Finding exact and near copies among crops, mirrored ones included."""

from collections.abc import Iterator

import numpy as np

from mien.faces.images import resize, to_grey

_SIDE = 24
_LEAF = 256
# Two faces that correlate at 0.99 part at one random cut in 22. Over the cuts of one tree they stay
# together more often than not, so twelve trees miss fewer than one such pair in ten thousand.
_TREES = 12


def find_copies(images: np.ndarray, threshold: float) -> tuple[np.ndarray, np.ndarray]:
    """Each image's number among the distinct images, and the pairs of those that are near copies.

    Near copies correlate above the threshold at 24×24, as they are or mirrored.
    """
    numbers: dict[bytes, int] = {}
    thumbnails = (resize(to_grey(image.squeeze()), _SIDE, _SIDE).tobytes() for image in images)
    identity = np.array([numbers.setdefault(thumbnail, len(numbers)) for thumbnail in thumbnails])
    vectors = (
        np.frombuffer(b"".join(numbers), np.uint8).reshape(len(numbers), -1).astype(np.float32)
    )
    vectors -= vectors.mean(axis=1, keepdims=True)
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + 1e-6

    count = len(vectors)
    pairs = []
    for leaf in _leaves(vectors):
        rows = leaf % count
        block = vectors[rows]
        block[leaf >= count] = _mirror(block[leaf >= count])
        first, second = np.nonzero(block @ block.T > threshold)
        ordered = rows[first] < rows[second]
        pairs.append(rows[first][ordered] * count + rows[second][ordered])
    return identity, np.column_stack(np.divmod(np.unique(np.concatenate(pairs)), count))


def _mirror(vectors: np.ndarray) -> np.ndarray:
    return vectors.reshape(-1, _SIDE, _SIDE)[:, :, ::-1].reshape(-1, _SIDE * _SIDE)


def _leaves(vectors: np.ndarray) -> Iterator[np.ndarray]:
    """Small groups of similar images, from random-projection trees. Mirrored rows follow the others."""
    total = 2 * len(vectors)
    if total <= _LEAF * _TREES:
        yield np.arange(total)
        return
    random = np.random.default_rng(0)
    depth = int(np.ceil(np.log2(total / _LEAF)))
    for _ in range(_TREES):
        directions = random.standard_normal((depth, _SIDE * _SIDE), np.float32)
        heights = np.hstack([directions @ vectors.T, _mirror(directions) @ vectors.T])
        groups = [np.arange(total)]
        for level in heights:
            ordered = (group[np.argpartition(level[group], len(group) // 2)] for group in groups)
            groups = [half for g in ordered for half in (g[: len(g) // 2], g[len(g) // 2 :])]
        yield from groups
