"""What every face detector offers."""

from abc import ABC, abstractmethod

from mien.faces.geometry import Box, Detection, bounds
from mien.faces.images import Pixels

SMALLEST_FACE = 40
"""The default size, in pixels, down to which a picture is searched."""


class Detector(ABC):
    """Detectors may be shared between threads."""

    name: str

    @abstractmethod
    def scan(self, pixels: Pixels, smallest: float) -> list[Detection]:
        """Search a whole picture for faces of `smallest` pixels or more."""

    @abstractmethod
    def look_at(self, pixels: Pixels, box: Box) -> Detection | None:
        """Find the face in or near a box. Far cheaper than a scan."""

    def look_at_whole(self, pixels: Pixels) -> Detection | None:
        """Find a face that fills the picture."""
        return self.look_at(pixels, bounds(pixels))

    def detect(self, pixels: Pixels, smallest: float = SMALLEST_FACE) -> list[Detection]:
        """Every face, the largest first."""
        # A small picture is cheap to search more closely.
        found = self.scan(pixels, min(smallest, max(pixels.shape[:2]) / 16))
        if not found and (filling := self.look_at_whole(pixels)):
            found = [filling]
        return sorted(found, key=lambda face: -face.box.area)
