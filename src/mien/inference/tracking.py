"""Following people from frame to frame, by where they are and how they look."""

from collections import deque
from dataclasses import dataclass, field
from functools import partial

import cv2
import numpy as np

from mien.faces.detector import SMALLEST_FACE, Detector
from mien.faces.geometry import Detection, cut, distinct
from mien.faces.images import Pixels, to_rgb
from mien.parallel import map_if_many

SCAN_INTERVAL_S = 0.2
"""Between whole-frame searches, only the known faces are looked at."""
MEMORY_S = 120.0
_MOST_REMEMBERED = 100
_NEWCOMER_SCORE = 0.7
_VIEWS_KEPT = 24
_MISSED_S = 0.5  # for this long, a face that the detector dropped is expected in its old place

# Limits on the correlation of two views. Strangers pass the first once in 100, the second in 1,000.
_SAME_IN_PLACE = 0.5
_SAME_ANYWHERE = 0.62
_NOTHING_NEW = 0.85


@dataclass(eq=False)
class Track:
    id: int
    face: Detection
    seen_s: float
    view: np.ndarray
    views: deque[np.ndarray] = field(default_factory=lambda: deque(maxlen=_VIEWS_KEPT))
    unbroken: bool = False
    """Whether this is plainly the face of the frame before, so that results may carry over."""


def view_of(pixels: Pixels, face: Detection) -> np.ndarray:
    """A unit vector of a face's detail and colour, with some hair and chin."""
    framing = face.framing
    region = framing._replace(width=1.3 * framing.width, height=1.3 * framing.height)
    thumbnail = cv2.cvtColor(to_rgb(cut(pixels, region, 24)), cv2.COLOR_RGB2YCrCb).astype(
        np.float32
    )
    # All faces share their broad shading; without it, different people correlate far less.
    thumbnail[..., 0] -= cv2.GaussianBlur(thumbnail[..., 0], (0, 0), 3)
    thumbnail[..., 1:] = 2 * (thumbnail[..., 1:] - thumbnail[..., 1:].mean(axis=(0, 1)))
    return np.asarray(thumbnail.ravel() / (np.linalg.norm(thumbnail) + 1e-6))


class Tracker:
    def __init__(self, detector: Detector, smallest: float | None = None) -> None:
        self._detector, self._smallest = detector, smallest
        self._known: list[Track] = []
        self._visible: list[Track] = []
        self._scanned_s = -np.inf
        self._last_id = 0

    def update(self, pixels: Pixels, time_s: float) -> list[Track]:
        """The people in this frame, by id."""
        faces = self._find(pixels, time_s)
        views = [view_of(pixels, face) for face in faces]
        self._known = [track for track in self._known if time_s - track.seen_s <= MEMORY_S]
        matches = self._match(faces, views, time_s)
        visible = []
        for index, (face, view) in enumerate(zip(faces, views, strict=True)):
            if track := matches.get(index):
                track.unbroken = track in self._visible and bool(
                    view @ track.view >= _SAME_ANYWHERE
                )
                track.face, track.seen_s, track.view = face, time_s, view
            else:
                self._last_id += 1
                track = Track(self._last_id, face, time_s, view)
            if all(view @ known < _NOTHING_NEW for known in track.views):
                track.views.append(view)
            visible.append(track)
        self._known = (
            visible + [track for track in self._known if track not in visible][:_MOST_REMEMBERED]
        )
        self._visible = sorted(visible, key=lambda track: track.id)
        return self._visible

    def _find(self, pixels: Pixels, time_s: float) -> list[Detection]:
        expected = [track for track in self._known if time_s - track.seen_s <= _MISSED_S]
        look_at = partial(self._detector.look_at, pixels)
        boxes = [track.face.box for track in expected]
        looks = dict(zip(expected, map_if_many(look_at, boxes), strict=True))
        faces = distinct(filter(None, looks.values()))
        lost_one = any(looks.get(track) is None for track in self._visible)
        if lost_one or not 0 <= time_s - self._scanned_s < SCAN_INTERVAL_S - 1e-3:
            self._scanned_s = time_s
            # 40 pixels at 720p, and the same share of larger frames
            smallest = self._smallest or SMALLEST_FACE * max(min(pixels.shape[:2]) / 720, 1)
            found = self._detector.detect(pixels, smallest, known=faces)
            # Video gives a real face many chances, and false alarms as many.
            faces = [face for face in found if face in faces or face.score >= _NEWCOMER_SCORE]
        return faces

    def _match(
        self, faces: list[Detection], views: list[np.ndarray], time_s: float
    ) -> dict[int, Track]:
        offers, columns = [], np.array(views).T
        for track in self._known if faces else ():
            likenesses = (np.array([track.view, *track.views]) @ columns).max(axis=0)
            recent = time_s - track.seen_s <= _MISSED_S or track in self._visible
            for index, likeness in enumerate(likenesses.tolist()):
                overlap = faces[index].box.iou(track.face.box) if recent else 0.0
                if likeness >= (_SAME_IN_PLACE if overlap > 0.2 else _SAME_ANYWHERE):
                    offers.append((likeness + overlap / 2, index, track))
        matches: dict[int, Track] = {}
        for _, index, track in sorted(offers, key=lambda offer: -offer[0]):
            if index not in matches and track not in matches.values():
                matches[index] = track
        return matches
