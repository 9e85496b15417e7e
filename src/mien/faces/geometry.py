"""Boxes, and the turned rectangles that crops are cut from."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from mien.faces.images import Pixels, resize


class Box(NamedTuple):
    """Pixel edges in the upright picture: x2 and y2 lie just outside the box."""

    x1: float
    y1: float
    x2: float
    y2: float

    @property
    def width(self) -> float:
        return self.x2 - self.x1

    @property
    def height(self) -> float:
        return self.y2 - self.y1

    @property
    def area(self) -> float:
        return max(self.width, 0) * max(self.height, 0)

    def within(self, other: Box) -> Box:
        return Box(
            max(self.x1, other.x1),
            max(self.y1, other.y1),
            min(self.x2, other.x2),
            min(self.y2, other.y2),
        )

    def shared_area(self, other: Box) -> float:
        # In a crowd each pair of faces comes here, and nearly all lie apart.
        if self.x2 <= other.x1 or other.x2 <= self.x1 or self.y2 <= other.y1 or other.y2 <= self.y1:
            return 0.0
        return self.within(other).area

    def iou(self, other: Box) -> float:
        shared = self.shared_area(other)
        return shared / (self.area + other.area - shared) if shared else 0.0

    def is_same_face(self, other: Box) -> bool:
        """Whether one box lies mostly inside the other."""
        shared = self.shared_area(other)
        return shared > 0 and shared > 0.55 * min(self.area, other.area)

    def region(self, scale: float = 1.0) -> Region:
        x, y = (self.x1 + self.x2) / 2, (self.y1 + self.y2) / 2
        return Region(x, y, self.width * scale, self.height * scale)


def bounds(pixels: Pixels) -> Box:
    return Box(0, 0, pixels.shape[1], pixels.shape[0])


class Region(NamedTuple):
    """A rectangle by its centre, turned clockwise by `angle` radians."""

    x: float
    y: float
    width: float
    height: float
    angle: float = 0.0


class Detection(NamedTuple):
    box: Box
    score: float
    framing: Region
    """The part of the picture that shows this face as a FER2013 image would."""


def distinct(detections: Iterable[Detection]) -> list[Detection]:
    """The first detection of each face."""
    kept: list[Detection] = []
    for found in detections:
        if not any(found.box.is_same_face(other.box) for other in kept):
            kept.append(found)
    return kept


def cut(pixels: Pixels, region: Region, size: int, fill: int | None = None) -> Pixels:
    """A size×size view of the region. Beyond the picture lies `fill`, or else its edge continues."""
    cos, sin = math.cos(region.angle), math.sin(region.angle)
    reach_x = (abs(cos) * region.width + abs(sin) * region.height) / 2
    reach_y = (abs(sin) * region.width + abs(cos) * region.height) / 2
    height, width = pixels.shape[:2]
    left = min(max(math.floor(region.x - reach_x), 0), width - 1)
    top = min(max(math.floor(region.y - reach_y), 0), height - 1)
    right = max(min(math.ceil(region.x + reach_x), width), left + 1)
    bottom = max(min(math.ceil(region.y + reach_y), height), top + 1)

    # A warp does not average, so shrink first: to twice the size, which keeps the result sharp.
    window = pixels[top:bottom, left:right]
    oversize = size * (2 if region.width > 1.5 * size else 1)
    step_x, step_y = region.width / oversize, region.height / oversize
    while (
        min(step_x, step_y) * window.shape[1] / (right - left) >= 1.5 and min(window.shape[:2]) > 3
    ):
        if window.shape[0] % 2 or window.shape[1] % 2:
            rows, columns = window.shape[0] // 2 * 2, window.shape[1] // 2 * 2
            bottom = top + (bottom - top) * rows // window.shape[0]
            right = left + (right - left) * columns // window.shape[1]
            window = window[:rows, :columns]
        window = resize(window, window.shape[1] // 2, window.shape[0] // 2)

    shrink = window.shape[1] / (right - left)
    matrix = shrink * np.array([[cos * step_x, -sin * step_y], [sin * step_x, cos * step_y]])
    centre = shrink * np.array([region.x - left, region.y - top]) - 0.5
    offset = centre - matrix.sum(axis=1) * (oversize - 1) / 2
    warped = cv2.warpAffine(
        window,
        np.column_stack([matrix, offset]),
        (oversize, oversize),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE if fill is None else cv2.BORDER_CONSTANT,
        borderValue=(fill or 0,) * 3,
    )
    return resize(np.asarray(warped), size, size)
