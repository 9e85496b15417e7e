"""YuNet (Wu, Peng and Yu, 2023), searched over scales and tiles."""

import math
import time
from collections.abc import Iterator
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from platformdirs import user_cache_path

from mien.downloads import Download, data_folders, fetch
from mien.errors import MienError
from mien.faces.detector import Detector
from mien.faces.geometry import Box, Detection, Region, bounds, cut
from mien.faces.images import Pixels, resize
from mien.faces.yunet_network import YuNetNetwork
from mien.parallel import map_if_many

WEIGHTS = Download(
    "face_detection_yunet_2023mar.onnx",
    "sha256:8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
    [
        "https://github.com/opencv/opencv_zoo/raw/main/models/face_detection_yunet/"
        "face_detection_yunet_2023mar.onnx"
    ],
)
RETRY_SECONDS = 24 * 3600

_CANDIDATE_SCORE = 0.5
_FACE_SCORE = 0.7
_SMALLEST_SEEN = 20  # pixels: the network finds faces of this size reliably
_LEVEL_STEP = 4
_TILE, _TILE_OVERLAP = 768, 128  # the overlap holds any face too small for the next level
_CLOSE_UP, _CLOSE_UP_CONTEXT = 128, 1.6


def find_weights(patient: bool) -> Path:
    """The checked weights, fetched if need be. Unless patient, a failed fetch rests for a day."""
    cache = user_cache_path("mien")
    for folder in data_folders(cache):
        if WEIGHTS.matches(folder / WEIGHTS.name):
            return folder / WEIGHTS.name
    failure = cache / "yunet-fetch-failed"
    advice = f"Put {WEIGHTS.name} into {cache} or $MIEN_DATA_DIR."
    if not patient and failure.exists() and time.time() - failure.stat().st_mtime < RETRY_SECONDS:
        raise MienError(f"YuNet could not be fetched. {advice}")
    try:
        cache.mkdir(parents=True, exist_ok=True)
        failure.touch()
        fetch(WEIGHTS, cache / WEIGHTS.name, cache)
    except (MienError, OSError) as error:
        raise MienError(f"{error}\n{advice}") from error
    failure.unlink(missing_ok=True)
    return cache / WEIGHTS.name


class YuNet(Detector):
    name = "yunet"

    def __init__(self, weights: Path) -> None:
        self.network = YuNetNetwork(weights.read_bytes())

    def candidates(self, pixels: Pixels, smallest: float) -> list[Box]:
        def search(tile: _Tile) -> list[Detection]:
            return [
                _detection(row, tile.step, tile.origin)
                for row in self.network(tile.pixels, _CANDIDATE_SCORE)
            ]

        found = map_if_many(search, list(_tiles(pixels, smallest)))
        return [
            face.box for face in sorted(chain.from_iterable(found), key=lambda face: -face.score)
        ]

    def look_at(self, pixels: Pixels, box: Box) -> Detection | None:
        return self._look(pixels, box, _CLOSE_UP_CONTEXT, _FACE_SCORE)

    def look_at_whole(self, pixels: Pixels) -> Detection | None:
        # Without hair, chin and shoulders in view the network is less sure, and fussy about size.
        looks = (
            self._look(pixels, bounds(pixels), zoom, _CANDIDATE_SCORE) for zoom in (1.6, 1.3, 2.0)
        )
        return next(filter(None, looks), None)

    def _look(self, pixels: Pixels, box: Box, context: float, score: float) -> Detection | None:
        side = max(box.width, box.height) * context
        view = box.region()._replace(width=side, height=side)
        rows = self.network(cut(pixels, view, _CLOSE_UP, fill=128), score)
        origin = (view.x - side / 2, view.y - side / 2)
        found = [_detection(row, side / _CLOSE_UP, origin) for row in rows]
        best = max(found, key=lambda face: face.box.iou(box), default=None)
        return best if best and best.box.iou(box) > 0.2 else None


class _Tile(NamedTuple):
    pixels: Pixels
    step: float
    """How many of the picture's pixels one of the tile's spans."""
    origin: tuple[float, float]


def _tiles(pixels: Pixels, smallest: float) -> Iterator[_Tile]:
    """The picture at ever coarser scales, each in pieces of bounded size."""
    height, width = pixels.shape[:2]
    scale, level = min(_SMALLEST_SEEN / smallest, 2.0), pixels
    while True:
        level = resize(level, max(round(width * scale), 1), max(round(height * scale), 1))
        for top, left in product(*map(_tile_starts, level.shape[:2])):
            yield _Tile(
                level[top : top + _TILE, left : left + _TILE],
                1 / scale,
                (left / scale, top / scale),
            )
        if min(level.shape[:2]) <= _TILE_OVERLAP * 1.5:
            return
        scale /= _LEVEL_STEP


def _tile_starts(length: int) -> list[int]:
    if length <= _TILE:
        return [0]
    count = math.ceil((length - _TILE_OVERLAP) / (_TILE - _TILE_OVERLAP))
    return [round(index * (length - _TILE) / (count - 1)) for index in range(count)]


def _detection(row: np.ndarray, scale: float, origin: tuple[float, float]) -> Detection:
    left, top = (row[:2] * scale + origin).tolist()
    width, height = (row[2:4] * scale).tolist()
    box = Box(left, top, left + width, top + height)
    return Detection(box, float(row[14]), _framing(box, row[4:14].reshape(5, 2) * scale + origin))


def _framing(box: Box, landmarks: np.ndarray) -> Region:
    """Frame a face as FER2013 does. `benchmarks/framing.py` measures how well."""
    eyes, mouth = landmarks[:2].mean(axis=0), landmarks[3:].mean(axis=0)
    down_x, down_y = (mouth - eyes).tolist()
    across_x, across_y = (landmarks[1] - landmarks[0]).tolist()
    # The eye line is the better guide on a frontal face; in profile it is short and counts for less.
    angle = math.atan2(across_y - down_x, across_x + down_y)
    side = 1.1 * math.sqrt(box.area)
    centre = box.region()
    drop = -0.023 * side
    return Region(
        centre.x - math.sin(angle) * drop, centre.y + math.cos(angle) * drop, side, side, angle
    )
