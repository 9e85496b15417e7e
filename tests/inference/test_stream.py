"""Tracking, smoothing and the gate, with drawn people and a detector that is told where they are."""

import numpy as np
import pytest

from mien.datasets.drawn import draw_face
from mien.faces.detector import Detector
from mien.faces.geometry import Box, Detection
from mien.inference.classifier import Classifier
from mien.inference.results import Face, Prediction
from mien.inference.stream import FaceStream
from mien.inference.timeline import Timeline

ANN, BOB = (
    draw_face(look, np.random.default_rng(seed), 96) for look, seed in (("happy", 1), ("angry", 2))
)


class Stage(Detector):
    name = "stage"

    def __init__(self, smoothing_s=0.15, gate=0.0):
        self.stream = FaceStream(Classifier("ferplus"), self, None, smoothing_s, True, gate)
        self.time_s = 0.0

    def show(self, *people, seconds=0.04):
        frame = np.full((200, 640), 128, np.uint8)
        self.boxes = [Box(left, 50, left + 96, 146) for _, left in people]
        for face, left in people:
            frame[50:146, left : left + 96] = face
        self.time_s += seconds
        return sorted(self.stream.update(frame, self.time_s), key=lambda face: face.box.x1)

    def candidates(self, pixels, smallest):
        return self.boxes

    def look_at(self, pixels, box):
        return next(
            (Detection(each, 1, each.region()) for each in self.boxes if each.iou(box) > 0.3), None
        )

    def look_at_whole(self, pixels):
        return None


def test_ids_follow_people_who_move_leave_and_return():
    stage = Stage()
    for step in range(20):
        assert [face.track for face in stage.show((ANN, 10 + 5 * step), (BOB, 500 - 5 * step))] == [
            1,
            2,
        ]
    assert [face.track for face in stage.show((BOB, 400), seconds=5)] == [2]
    assert [face.track for face in stage.show((BOB, 100), (ANN, 400), seconds=5)] == [2, 1]


def test_a_cut_to_another_person_carries_nothing_over():
    stage = Stage(smoothing_s=5, gate=255)
    stage.show((ANN, 100))
    (after_cut,) = stage.show((BOB, 100))
    assert after_cut.track == 2
    assert after_cut.scores == pytest.approx(Stage().show((BOB, 100))[0].scores, abs=1e-6)


def test_a_newcomer_is_reported_within_a_quarter_second():
    for head_start in range(1, 8):
        stage = Stage()
        for _ in range(head_start):
            stage.show((ANN, 10))
        assert [len(stage.show((ANN, 10), (BOB, 400))) for _ in range(6)][-1] == 2


def test_the_gate_skips_a_still_face_but_lets_a_slow_change_through():
    sad = draw_face("sad", np.random.default_rng(1), 96)
    gated, ungated = Stage(0, gate=3), Stage(0)
    for _ in range(10):
        (first,) = gated.show((ANN, 100))
    assert gated.stream.classified == 1
    for share in np.linspace(0, 1, 100):
        blend = ((1 - share) * ANN + share * sad).astype(np.uint8)
        (last,) = gated.show((blend, 100))
    assert 1 < gated.stream.classified < 20
    target = ungated.show((sad, 100))[0].scores["happy"]
    assert abs(last.scores["happy"] - target) < abs(first.scores["happy"] - target) / 2


def test_smoothing_follows_time_not_frames():
    sad = draw_face("sad", np.random.default_rng(1), 96)
    start, end = (Stage(0).show((face, 100))[0].scores["happy"] for face in (ANN, sad))
    for frames in (1, 5):
        stage = Stage(smoothing_s=0.2)
        stage.show((ANN, 100))
        (face,) = [stage.show((sad, 100), seconds=0.2 / frames) for _ in range(frames)][-1]
        assert face.scores["happy"] == pytest.approx(end + (start - end) / np.e, abs=1e-4)


def test_an_hour_long_timeline_stays_small():
    timeline = Timeline(["a", "b"])
    face = Face(Box(0, 0, 1, 1), "a", 0.75, {"a": 0.75, "b": 0.25}, track=7)
    for frame in range(36_000):
        timeline.add(Prediction((face,), 1, 1, "m", "d", frame, frame / 10))
    assert len(timeline._sums[7]) <= 1000
    assert sum(timeline._sums[7].values()).tolist() == [27_000, 9_000]
    assert [track for track, _ in timeline.pictures()] == [7]
