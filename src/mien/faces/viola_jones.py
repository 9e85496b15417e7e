"""The Viola-Jones cascade that comes with OpenCV. It needs no download."""

import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from mien.faces.detector import Detector
from mien.faces.geometry import Box, Detection, Region, bounds, cut
from mien.faces.images import Pixels, resize, to_grey

_CLEAR_FACE = 14
_SMALLEST_SEEN = 36  # pixels; the cascade's own window is 24
_CLOSE_UP, _CLOSE_UP_CONTEXT = 96, 1.6
# A FER2013 image's size relative to the cascade's box. `benchmarks/framing.py` measures it.
_FRAME_SCALE = 0.92
_TILTS = (0.0, 0.26, -0.26)  # radians: the cascade itself knows only upright faces


class _Cascade:
    def __init__(self, name: str) -> None:
        self._file = Path(cv2.__file__).parent / "data" / f"haarcascade_frontalface_{name}.xml"
        self._idle: list[cv2.CascadeClassifier] = []  # each serves one thread at a time

    def __call__(
        self, grey: Pixels, step: float, smallest: int, hits: int
    ) -> list[tuple[int, Box]]:
        """The boxes on which at least `hits` windows agree, with their count, the surest first."""
        try:
            cascade = self._idle.pop()
        except IndexError:
            # Read by Python, because OpenCV cannot open every path on Windows.
            storage = cv2.FileStorage(self._file.read_text("utf-8"), cv2.FILE_STORAGE_MEMORY)
            cascade = cv2.CascadeClassifier()
            cascade.read(storage.getFirstTopLevelNode())
        found, counts = cascade.detectMultiScale2(
            grey, step, hits - 1, minSize=(smallest, smallest)
        )
        self._idle.append(cascade)
        boxes = (Box(x, y, x + w, y + h) for x, y, w, h in np.asarray(found).tolist())
        return sorted(zip(map(int, counts), boxes, strict=True), reverse=True)


class ViolaJones(Detector):
    name = "viola-jones"

    def __init__(self) -> None:
        self._cascade, self._second_opinion = _Cascade("default"), _Cascade("alt2")

    def candidates(self, pixels: Pixels, smallest: float) -> list[Box]:
        scale = min(_SMALLEST_SEEN / smallest, 1.0)
        height, width = (max(round(side * scale), 1) for side in pixels.shape[:2])
        # The cascade's box is wider than the face, so a face at the edge needs a margin.
        margin = min(min(width, height) // 8, 48)
        grey = np.pad(resize(to_grey(pixels), width, height), margin, "edge")
        found = self._cascade(grey, step=1.15, smallest=30, hits=3)
        return [Box(*((edge - margin) / scale for edge in box)) for _, box in found]

    def look_at(self, pixels: Pixels, box: Box) -> Detection | None:
        for hits, face, close_up in self._looks(pixels, box, hits=3):
            # A clear face gets dozens of hits. Below that, the two cascades are fooled by different things.
            if hits >= _CLEAR_FACE or self._second_opinion(close_up, 1.1, 36, hits=3):
                return face
        return None

    def look_at_whole(self, pixels: Pixels) -> Detection | None:
        # Two hits are weak evidence, but a face is likely when it fills the picture.
        faces = (face for _, face, _ in self._looks(pixels, bounds(pixels), hits=2))
        return next((face for face in faces if face.box.iou(bounds(pixels)) > 0.4), None)

    def _looks(
        self, pixels: Pixels, box: Box, hits: int
    ) -> Iterator[tuple[int, Detection, Pixels]]:
        side = max(box.width, box.height) * _CLOSE_UP_CONTEXT
        for angle in _TILTS:
            view = box.region()._replace(width=side, height=side, angle=angle)
            close_up = to_grey(cut(pixels, view, _CLOSE_UP))
            for count, seen in self._cascade(close_up, 1.1, _CLOSE_UP * 7 // 16, hits)[:1]:
                yield count, _detection(seen.region(), view, min(count / _CLEAR_FACE, 1)), close_up


def _detection(seen: Region, view: Region, score: float) -> Detection:
    """From the close-up's pixels back to the picture's."""
    step, cos, sin = view.width / _CLOSE_UP, math.cos(view.angle), math.sin(view.angle)
    across, down, half = (
        step * (seen.x - _CLOSE_UP / 2),
        step * (seen.y - _CLOSE_UP / 2),
        step * seen.width / 2,
    )
    x, y = view.x + cos * across - sin * down, view.y + sin * across + cos * down
    side = 2 * half * _FRAME_SCALE
    return Detection(
        Box(x - half, y - half, x + half, y + half), score, Region(x, y, side, side, view.angle)
    )
