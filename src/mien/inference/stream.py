"""Expressions over a run of frames, kept apart for each person."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from mien.errors import MienError
from mien.faces.detector import Detector
from mien.faces.geometry import Region, bounds
from mien.faces.images import ChannelOrder, Picture, Pixels, load_picture
from mien.inference.classifier import Classifier
from mien.inference.model_file import Scores
from mien.inference.results import Prediction
from mien.inference.tracking import Tracker

SMOOTHING_S = 0.15
LIVE_GATE = 3.0


@dataclass
class _Reading:
    region: Region
    crop: Pixels
    """The last crop that went through the network."""
    scores: Scores
    smoothed: Scores


class FaceStream:
    """Follows the people in one source. Give each source, and each thread, its own.

    Scores are averaged over about `smoothing_s` seconds. `denoise` blurs each face with a 3×3
    Gaussian. A face that differs from its last classified crop by less than `gate` grey levels on
    average skips the network; comparing with the frame before would never let a slow change through.
    """

    def __init__(
        self,
        classifier: Classifier,
        detector: Detector,
        smallest: float | None,
        smoothing_s: float,
        denoise: bool,
        gate: float,
    ) -> None:
        if not (smoothing_s >= 0 and gate >= 0):
            raise MienError("Smoothing and the gate are 0 or more.")
        self._classifier, self._detector = classifier, detector
        self._smoothing_s, self._denoise, self._gate = smoothing_s, denoise, gate
        self._tracker = Tracker(detector, smallest)
        self._readings: dict[int, _Reading] = {}
        self._frame, self._time_s = -1, 0.0
        self.classified = 0
        """How many faces have gone through the network."""

    def update(self, frame: Picture, time_s: float, channels: ChannelOrder = "rgb") -> Prediction:
        pixels = load_picture(frame, channels)
        tracks = self._tracker.update(pixels, time_s)
        elapsed = max(time_s - self._time_s, 0.0)
        self._frame, self._time_s = self._frame + 1, time_s

        readings = {track.id: self._readings[track.id] for track in tracks if track.unbroken}
        changed = [
            track
            for track in tracks
            if track.id not in readings or self._has_changed(pixels, readings[track.id])
        ]
        crops = [self._crop(pixels, track.face.framing) for track in changed]
        self.classified += len(changed)
        for track, crop, scores in zip(changed, crops, self._classifier.scores(crops), strict=True):
            smoothed = readings[track.id].smoothed if track.id in readings else scores
            readings[track.id] = _Reading(track.face.framing, crop, scores, smoothed)
        kept = math.exp(-elapsed / self._smoothing_s) if self._smoothing_s else 0.0
        for reading in readings.values():
            reading.smoothed = kept * reading.smoothed + (1 - kept) * reading.scores
        self._readings = readings

        faces = tuple(
            self._classifier.face(
                track.face.box.within(bounds(pixels)), readings[track.id].smoothed, track.id
            )
            for track in tracks
        )
        height, width = pixels.shape[:2]
        return Prediction(
            faces,
            width,
            height,
            self._classifier.info.name,
            self._detector.name,
            self._frame,
            time_s,
        )

    def _has_changed(self, pixels: Pixels, last: _Reading) -> bool:
        if not self._gate:
            return True
        # Cut where the last crop was cut, or the detector's jitter would count as change.
        return (
            cv2.norm(self._crop(pixels, last.region), last.crop, cv2.NORM_L1)
            >= self._gate * last.crop.size
        )

    def _crop(self, pixels: Pixels, region: Region) -> Pixels:
        if self._denoise:
            reach = 0.75 * region.width  # covers the crop however it is turned
            left, top = max(int(region.x - reach), 0), max(int(region.y - reach), 0)
            left, top = min(left, pixels.shape[1] - 1), min(top, pixels.shape[0] - 1)
            window = pixels[top : int(region.y + reach) + 2, left : int(region.x + reach) + 2]
            pixels = np.asarray(cv2.GaussianBlur(window, (3, 3), 0))
            region = region._replace(x=region.x - left, y=region.y - top)
        return self._classifier.inputs(pixels, [region])[0]
