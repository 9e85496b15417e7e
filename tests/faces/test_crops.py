import math
import time
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import scene

from mien import MienError
from mien.faces import detectors, yunet
from mien.faces.crops import Preprocessing, labelled_face, network_input
from mien.faces.geometry import Box, Region, cut

PLAIN = Preprocessing("none", 48, colour=False, gamma=1.0, stretch=False)
edges = st.floats(0, 100)
boxes = st.builds(lambda x, y, w, h: Box(x, y, x + w + 1, y + h + 1), edges, edges, edges, edges)


@given(boxes, boxes)
def test_overlap_is_symmetric_and_bounded(first, second):
    assert first.iou(second) == pytest.approx(second.iou(first))
    assert 0 <= first.iou(second) <= 1 + 1e-9
    assert first.iou(first) == pytest.approx(1)


@given(st.floats(400, 600), st.floats(400, 600), st.floats(60, 500), st.floats(-1, 1))
def test_a_cut_puts_a_point_where_geometry_says(x, y, side, angle):
    # A blob a quarter of the side along the region's own x axis
    spot_x, spot_y = x + math.cos(angle) * side / 4, y + math.sin(angle) * side / 4
    centres = np.arange(1000) + 0.5
    blob = np.outer(
        *(np.exp(-(((centres - spot) / (side / 16)) ** 2)) for spot in (spot_y, spot_x))
    )
    crop = cut((255 * blob).astype(np.uint8), Region(x, y, side, side, angle), 48).astype(float)
    found = [np.average(centres[:48], weights=crop.sum(axis=axis)) for axis in (0, 1)]
    assert found == pytest.approx([36, 24], abs=0.1)


@given(st.floats(-50, 150), st.floats(-50, 150), st.floats(2, 900), st.floats(-1, 1))
def test_no_black_wedge_beyond_the_edge(x, y, side, angle):
    assert (
        cut(np.full((90, 101, 3), 200, np.uint8), Region(x, y, side, side, angle), 48) == 200
    ).all()


def test_shrinking_does_not_alias():
    stripes = np.tile(np.array([0, 255], np.uint8), (1000, 500))
    assert cut(stripes, Region(500, 500, 777, 777, 0.1), 48).std() < 2


def test_gamma_stretch_and_colour():
    pixels = np.full((48, 48), 64, np.uint8)
    pixels[0, 0] = 128
    assert np.array_equal(network_input(pixels, None, PLAIN)[..., 0], pixels)
    assert network_input(pixels, None, replace(PLAIN, gamma=0.8))[5, 5] == round(
        255 * (64 / 255) ** 0.8
    )
    assert set(network_input(pixels, None, replace(PLAIN, stretch=True)).ravel()) == {0, 255}
    assert network_input(pixels, None, replace(PLAIN, colour=True, size=64)).shape == (64, 64, 3)


def test_without_a_face_a_crop_is_kept_whole_and_a_photo_is_left_out(detector_name):
    ramp = np.tile(np.arange(48, dtype=np.uint8), (48, 1))
    settings = replace(PLAIN, detector=detector_name)
    assert np.array_equal(labelled_face(ramp, True, settings)[..., 0], ramp)
    assert labelled_face(ramp, False, settings) is None


@pytest.mark.parametrize("detector_name", ["yunet"], indirect=True)
def test_yunet_agrees_with_opencvs_own_decoding(detector_name):
    pixels = scene(500, 300, [(100, 100, 30), (300, 160, 110)])
    reference = cv2.FaceDetectorYN.create(str(yunet.find_weights(False)), "", (500, 300), 0.5)
    expected = reference.detect(pixels[..., ::-1].copy())[1]
    assert len(expected) == 2
    assert detectors.load_detector("yunet").network(pixels, 0.5) == pytest.approx(
        expected, abs=0.01
    )


def test_without_yunet_the_cascade_steps_in_and_the_fetch_is_not_repeated(
    tmp_path, monkeypatch, caplog
):
    attempts = []

    def fail(*arguments):
        attempts.append(arguments)
        raise MienError("offline")

    monkeypatch.delenv("MIEN_DATA_DIR", raising=False)
    monkeypatch.setattr(yunet, "user_cache_path", lambda name: tmp_path)
    monkeypatch.setattr(yunet, "fetch", fail)
    load = detectors._load.__wrapped__
    assert [load("auto").name, load("auto").name] == ["viola-jones"] * 2
    assert len(attempts) == 1
    assert caplog.text.count("Using the Viola-Jones detector") == 2

    tomorrow = time.time() + yunet.RETRY_SECONDS
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    load("auto")
    assert len(attempts) == 2
    with pytest.raises(MienError, match="MIEN_DATA_DIR"):
        load("yunet")
