"""The Viola-Jones cascade that comes with OpenCV. It needs no download."""

from pathlib import Path

import cv2
import numpy as np

from mien.faces.detector import Detector
from mien.faces.geometry import Box, Detection, Region, bounds, cut
from mien.faces.images import Pixels, resize, to_grey

_CASCADE = Path(cv2.__file__).parent / "data" / "haarcascade_frontalface_default.xml"
_SMALLEST_SEEN = 36  # pixels; the cascade's own window is 24
_CLOSE_UP, _CLOSE_UP_CONTEXT = 96, 1.6
# How a FER2013 image lies relative to the cascade's box. `benchmarks/framing.py` measures it.
_FRAME_SCALE, _FRAME_DROP = 0.92, -0.01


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
        return self._look(pixels, box, neighbours=5)

    def look_at_whole(self, pixels: Pixels) -> Detection | None:
        # A single cascade hit is weak evidence, but a face is likely when it fills the picture.
        found = self._look(pixels, bounds(pixels), neighbours=1)
        return found if found and found.box.iou(bounds(pixels)) > 0.4 else None

    def _look(self, pixels: Pixels, box: Box, neighbours: int) -> Detection | None:
        side = max(box.width, box.height) * _CLOSE_UP_CONTEXT
        view = box.region()._replace(width=side, height=side)
        close_up = to_grey(cut(pixels, view, _CLOSE_UP))
        found = self._run(close_up, step=1.1, neighbours=neighbours, smallest=_CLOSE_UP // 2)
        if not found:
            return None
        origin = np.array([view.x, view.y] * 2) - side / 2
        face = Box(
            *(np.array(max(found, key=lambda box: box.area)) * side / _CLOSE_UP + origin).tolist()
        )
        centre = face.region(_FRAME_SCALE)
        framing = Region(
            centre.x, centre.y + _FRAME_DROP * face.height, centre.width, centre.height
        )
        return Detection(face, 1.0, framing)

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
