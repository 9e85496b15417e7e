"""The Viola-Jones cascade that comes with OpenCV. It needs no download."""

import math
from pathlib import Path

import cv2
import numpy as np

from mien.faces.detector import Detector
from mien.faces.geometry import Box, Detection, Region, bounds, cut
from mien.faces.images import Pixels, resize, to_grey

_CASCADE = Path(cv2.__file__).parent / "data" / "haarcascade_frontalface_default.xml"
_SMALLEST_SEEN = 36  # pixels; the cascade's own window is 24
_CLOSE_UP, _CLOSE_UP_CONTEXT = 96, 1.6
# A FER2013 image's size relative to the cascade's box. `benchmarks/framing.py` measures it.
_FRAME_SCALE = 0.92
_TILTS = (0.0, 0.26, -0.26)  # radians: the cascade itself knows only upright faces


class ViolaJones(Detector):
    name = "viola-jones"

    def __init__(self) -> None:
        self._idle: list[cv2.CascadeClassifier] = []  # a cascade serves one thread at a time

    def candidates(self, pixels: Pixels, smallest: float) -> list[Box]:
        scale = min(_SMALLEST_SEEN / smallest, 1.0)
        height, width = (max(round(side * scale), 1) for side in pixels.shape[:2])
        # The cascade's box is wider than the face, so a face at the edge needs a margin.
        margin = min(min(width, height) // 8, 48)
        grey = np.pad(resize(to_grey(pixels), width, height), margin, "edge")
        boxes = self._run(grey, step=1.15, neighbours=2, smallest=30)
        boxes.sort(key=lambda box: -box.area)
        return [Box(*((edge - margin) / scale for edge in box)) for box in boxes]

    def look_at(self, pixels: Pixels, box: Box) -> Detection | None:
        return self._look(pixels, box, neighbours=3)

    def look_at_whole(self, pixels: Pixels) -> Detection | None:
        # A single cascade hit is weak evidence, but a face is likely when it fills the picture.
        found = self._look(pixels, bounds(pixels), neighbours=1)
        return found if found and found.box.iou(bounds(pixels)) > 0.4 else None

    def _look(self, pixels: Pixels, box: Box, neighbours: int) -> Detection | None:
        side = max(box.width, box.height) * _CLOSE_UP_CONTEXT
        for angle in _TILTS:
            view = box.region()._replace(width=side, height=side, angle=angle)
            close_up = to_grey(cut(pixels, view, _CLOSE_UP))
            if found := self._run(
                close_up, step=1.1, neighbours=neighbours, smallest=_CLOSE_UP // 2
            ):
                return _detection(max(found, key=lambda box: box.area).region(), view)
        return None

    def _run(self, grey: Pixels, step: float, neighbours: int, smallest: int) -> list[Box]:
        try:
            cascade = self._idle.pop()
        except IndexError:
            # Read by Python, because OpenCV cannot open every path on Windows.
            storage = cv2.FileStorage(_CASCADE.read_text("utf-8"), cv2.FILE_STORAGE_MEMORY)
            cascade = cv2.CascadeClassifier()
            cascade.read(storage.getFirstTopLevelNode())
        found = cascade.detectMultiScale(grey, step, neighbours, minSize=(smallest, smallest))
        self._idle.append(cascade)
        # Sorted, because the order depends on how OpenCV's threads ran.
        return sorted(Box(x, y, x + w, y + h) for x, y, w, h in np.asarray(found).tolist())


def _detection(seen: Region, view: Region) -> Detection:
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
        Box(x - half, y - half, x + half, y + half), 1.0, Region(x, y, side, side, view.angle)
    )
