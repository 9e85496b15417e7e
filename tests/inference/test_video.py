import time
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from samples import scene, write_video

from mien import MienError, Recognizer
from mien.inference.camera import Camera
from mien.inference.jobs import Worker, list_jobs
from mien.inference.video import Video
from mien.inference.video_writer import writing_copy

EMPTY, ONE = scene(320, 240), scene(320, 240, [(120, 110, 80)])


def test_every_frame_has_a_record_and_its_own_time(recognizer, tmp_path):
    video = write_video(tmp_path / "a: b.mp4", [EMPTY] * 6 + [ONE] * 10 + [EMPTY] * 3)
    predictions = list(recognizer.predict_video(video))
    assert [each.frame for each in predictions] == list(range(19))
    assert [each.time_s for each in predictions] == pytest.approx(
        [frame * 1001 / 30000 for frame in range(19)]
    )
    assert [[face.track for face in each] for each in predictions] == [[]] * 6 + [[1]] * 10 + [
        []
    ] * 3


def test_forty_pixel_faces_at_720p(recognizer, tmp_path):
    frame = scene(1280, 720, [(100, 100, 40), (700, 400, 40), (1200, 650, 40)])
    assert [
        len(each) for each in recognizer.predict_video(write_video(tmp_path / "v.mp4", [frame] * 3))
    ] == [3] * 3


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_rotation_tag_is_obeyed(tmp_path, turns):
    video = write_video(tmp_path / "v.mp4", [np.rot90(ONE, -turns)] * 2, rotation=90 * turns)
    assert np.abs(next(iter(Video(video))).pixels.astype(int) - ONE).mean() < 3
    assert next(iter(Camera(str(video))))[0].shape == ONE.shape


@pytest.mark.parametrize(
    "stamps", [None, [0, 30, 50, 200, 210, 700, 720, 1000, *range(1040, 1900, 40)]]
)
def test_the_annotated_copy_keeps_times_duration_and_sound(tmp_path, stamps):
    video = write_video(tmp_path / "v.mp4", [ONE] * 30, stamps=stamps, sound=True)
    outcomes = list(Worker(Recognizer(), False, 0.15, tmp_path / "out").run(list_jobs([video])))
    times = [prediction.time_s for _, prediction in outcomes]
    assert times == pytest.approx(
        [stamp / 1000 for stamp in stamps] if stamps else np.arange(30) * 1001 / 30000
    )
    copy = tmp_path / "out/v.mp4.annotated.mp4"
    assert [frame.time_s for frame in Video(copy)] == pytest.approx(times, abs=1e-4)
    with av.open(video) as before, av.open(copy) as after:
        assert after.duration == pytest.approx(before.duration, abs=0.02 * av.time_base)
        assert list(map(bytes, after.demux(audio=0))) == list(map(bytes, before.demux(audio=0)))
    assert np.abs(next(iter(Video(copy))).pixels.astype(int) - ONE).max() > 60
    assert (tmp_path / "out/v.mp4.timeline-1.png").exists()


@pytest.mark.parametrize("name", ["v.mp4", "v.mkv"])
def test_a_cut_off_file_gives_its_frames_and_then_an_error(tmp_path, name):
    frames = list(np.random.default_rng(0).integers(0, 256, (60, 48, 64, 3), np.uint8))
    video = write_video(
        tmp_path / name, frames, options={"movflags": "faststart"} if name == "v.mp4" else None
    )
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    *good, (_, error) = Worker(Recognizer(), False, 0, tmp_path / "out").run(list_jobs([video]))
    assert 20 < len(good) < 40
    assert "cut off" in str(error)
    assert len(list(Video(tmp_path / "out" / f"{name}.annotated.mp4"))) == len(good)


def test_a_slow_reader_gets_the_newest_frame_not_the_next(tmp_path):
    video = write_video(tmp_path / "v.mp4", [EMPTY] * 20, rate=100)
    camera = Camera(str(video))
    frames = iter(camera)
    next(frames)
    while not camera._ended:
        time.sleep(0.01)
    assert [round(time_s, 2) for _, time_s in frames] in ([0.19], [])


@pytest.mark.parametrize(("opens", "cause"), [(False, "Cannot open camera 0"), (True, "unplugged")])
def test_a_missing_or_unplugged_camera_is_one_line(monkeypatch, opens, cause):
    # A capture that has no frames, or was never opened
    capture = cv2.VideoCapture()
    monkeypatch.setattr(
        cv2,
        "VideoCapture",
        lambda number: type(
            "Fake",
            (),
            {"isOpened": lambda _: opens, "read": capture.read, "release": capture.release},
        )(),
    )
    with pytest.raises(MienError, match=cause) as error:
        list(Camera("0"))
    assert "\n" not in str(error.value)


def test_real_clips(recognizer, real_data):
    clips = Path(real_data("clips"))
    assert len(recognizer.predict(clips / "group.jpg")) == 5
    assert not any(recognizer.predict_video(clips / "no-face.mp4"))
    tracks = [
        [face.track for face in each]
        for each in recognizer.predict_video(clips / "face-then-none.mov")
    ]
    assert tracks[:60] == [[1]] * 60
    assert not any(tracks[80:])


def test_tags_in_another_encoding_do_no_harm(tmp_path):
    path = write_video(tmp_path / "clip.mp4", [EMPTY] * 3)
    for tag in (b"Lavf", b"VideoHandler"):
        assert tag in path.read_bytes()
        path.write_bytes(path.read_bytes().replace(tag, tag[:-1] + "é".encode("latin-1")))
    video = Video(path)
    with writing_copy(video, tmp_path / "copy.mp4") as write:
        for frame in video:
            write(frame, frame.pixels)
    assert len(list(Video(tmp_path / "copy.mp4"))) == 3


def test_a_copy_says_how_its_colours_are_coded(tmp_path):
    red = np.full((720, 1280, 3), (200, 30, 60), np.uint8)
    write_video(tmp_path / "clip.mp4", [red] * 2)
    video = Video(tmp_path / "clip.mp4")
    with writing_copy(video, tmp_path / "copy.mp4") as write:
        for frame in video:
            write(frame, red)
    with av.open(str(tmp_path / "copy.mp4")) as copy:
        assert copy.streams.video[0].codec_context.colorspace == 6
    assert np.abs(next(iter(Video(tmp_path / "copy.mp4"))).pixels - red.astype(int)).max() <= 3
