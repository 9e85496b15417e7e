"""The one way from a picture and a face to a network input, for training and prediction alike."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from mien.errors import MienError
from mien.faces.detectors import load_detector
from mien.faces.geometry import Region, cut
from mien.faces.images import Pixels, resize, to_grey, to_rgb


@dataclass(frozen=True)
class Preprocessing:
    """The settings that travel inside a model file."""

    detector: str
    """Finds the face in training photos, and reframes ready crops. `none` takes crops whole."""
    size: int
    colour: bool
    gamma: float
    stretch: bool

    def __post_init__(self) -> None:
        if self.detector not in ("none", "yunet", "viola-jones"):
            raise MienError(
                f"preprocess.detector is none, yunet or viola-jones, not {self.detector!r}."
            )
        if not 16 <= self.size <= 1024 or self.gamma <= 0:
            raise MienError("preprocess.size must lie between 16 and 1024, and gamma above 0.")

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.size, self.size, 3 if self.colour else 1


def network_input(pixels: Pixels, region: Region | None, settings: Preprocessing) -> Pixels:
    """The region, or else the whole picture, as size×size×channels bytes."""
    size = settings.size
    if region is None:
        crop = resize(pixels if settings.colour else to_grey(pixels), size, size)
    else:
        crop = cut(pixels, region, size)
    crop = to_rgb(crop) if settings.colour else to_grey(crop)
    if settings.gamma != 1:
        crop = _gamma_table(settings.gamma)[crop]
    if settings.stretch and crop.min() < crop.max():
        crop = np.asarray(cv2.normalize(crop, np.empty_like(crop), 0, 255, cv2.NORM_MINMAX))
    return crop.reshape(settings.shape)


def labelled_face(pixels: Pixels, cropped: bool, settings: Preprocessing) -> Pixels | None:
    """The input for a picture of one person: its largest face. A ready crop always gives one."""
    if cropped:
        return ready_crop(pixels, settings)
    detector = load_detector("auto" if settings.detector == "none" else settings.detector)
    # The subject of a labelled photo is seldom tiny, and a coarse search is several times quicker.
    found = detector.detect(pixels, max(pixels.shape[:2]) / 16) or detector.detect(pixels)
    return network_input(pixels, found[0].framing, settings) if found else None


def ready_crop(pixels: Pixels, settings: Preprocessing) -> Pixels:
    """The input for a picture that shows just a face. It is kept whole if no face is found."""
    found = None
    if settings.detector != "none":
        found = load_detector(settings.detector).look_at_whole(pixels)
    return network_input(pixels, found.framing if found else None, settings)


@cache
def _gamma_table(gamma: float) -> Pixels:
    return np.round(255 * np.linspace(0, 1, 256) ** gamma).astype(np.uint8)
