"""What every face detector offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from mien.faces.geometry import Box, Detection
from mien.faces.images import Pixels

SMALLEST_FACE = 40
"""The default size, in pixels, down to which a picture is searched."""


class Detector(ABC):
    """Detectors may be shared between threads."""

    name: str

    @abstractmethod
    def candidates(self, pixels: Pixels, smallest: float) -> list[Box]:
        """Places that may hold a face of `smallest` pixels or more, the likeliest first."""

    @abstractmethod
    def look_at(self, pixels: Pixels, box: Box) -> Detection | None:
        """Find the face in or near a box. Far cheaper than a scan."""

    @abstractmethod
    def look_at_whole(self, pixels: Pixels) -> Detection | None:
        """Find a face that fills the picture."""

    def detect(
        self, pixels: Pixels, smallest: float = SMALLEST_FACE, known: Sequence[Detection] = ()
    ) -> list[Detection]:
        """Every face, the largest first. `known` faces are not searched for again."""
        found = list(known)
        # A small picture is cheap to search more closely.
        for box in self.candidates(pixels, min(smallest, max(pixels.shape[:2]) / 16)):
            if not any(box.is_same_face(face.box) for face in found):
                # A second look at a standard size weeds out false alarms and frames all faces alike.
                face = self.look_at(pixels, box)
                if face and not any(face.box.is_same_face(other.box) for other in found):
                    found.append(face)
        if not found and (filling := self.look_at_whole(pixels)):
            found = [filling]
        return sorted(found, key=lambda face: -face.box.area)
