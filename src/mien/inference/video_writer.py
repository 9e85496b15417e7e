"""Writing a changed copy of a video, with the original's timing and sound."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from mien.errors import MienError
from mien.faces.images import Pixels, resize
from mien.files import replacing
from mien.inference.video import Frame, Video, open_container

_CLOCK = Fraction(1, 90_000)
_BT601 = 6  # OpenCV's colour matrix, in FFmpeg's numbering. Untold, players guess another for HD
_SOUND_IN_MP4 = {"aac", "mp3", "ac3", "eac3", "alac", "opus"}


def suffix_for(video: Video) -> str:
    """MP4, unless the sound is of a kind that players do not expect there."""
    with open_container(video.path) as source:
        kinds = {stream.cctx.codec.canonical_name for stream in _sound(source)}
    return ".mp4" if kinds <= _SOUND_IN_MP4 else ".mkv"


def _sound(source: av.container.InputContainer) -> list[av.AudioStream]:
    # Phones add tracks, such as spatial audio, for which FFmpeg has no codec.
    return [stream for stream in source.streams.audio if stream.cctx]


@contextmanager
def writing_copy(video: Video, path: Path) -> Iterator[Callable[[Frame, Pixels], None]]:
    """Yield a function that takes each frame with its new pixels."""
    try:
        with (
            replacing(path) as scratch,
            open_container(video.path) as source,
            av.open(scratch, "w") as output,
        ):
            writer = _Writer(source, output, video.rate)
            yield writer.write
            writer.finish()
    except av.FFmpegError as error:
        raise MienError(f"{path} could not be written: {error.strerror}") from error


class _Writer:
    def __init__(
        self,
        source: av.container.InputContainer,
        output: av.container.OutputContainer,
        rate: Fraction,
    ):
        self._output = output
        self._picture = output.add_stream(
            "libx264",
            rate.limit_denominator(65535),
            {"preset": "superfast", "crf": "22", "bf": "0"},
        )
        self._picture.time_base = self._picture.cctx.time_base = _CLOCK
        self._picture.cctx.thread_type = "AUTO"
        self._picture.cctx.colorspace = _BT601
        tracks = _sound(source)
        self._copies = {track.index: output.add_stream_from_template(track) for track in tracks}
        self._sound = (
            (packet for packet in source.demux(tuple(tracks)) if packet.dts is not None)
            if tracks
            else iter(())
        )
        self._durations: dict[int, int] = {}
        self._last_pts: int | None = None

    def write(self, frame: Frame, pixels: Pixels) -> None:
        picture = self._picture.cctx
        pts = round(frame.stamp / _CLOCK)
        if self._last_pts is None:
            picture.height, picture.width = (
                side + side % 2 for side in pixels.shape[:2]
            )  # H.264 needs even sides
        else:
            pts = max(pts, self._last_pts + 1)
        # Seven times as fast as FFmpeg's conversion.
        planes = cv2.cvtColor(resize(pixels, picture.width, picture.height), cv2.COLOR_RGB2YUV_I420)
        changed = av.VideoFrame.from_ndarray(np.asarray(planes, np.uint8), "yuv420p")
        changed.pts, changed.time_base = pts, _CLOCK
        self._last_pts, self._durations[pts] = pts, round(frame.duration / _CLOCK)
        self._encode(changed)
        self._copy_sound(until=frame.stamp)

    def finish(self) -> None:
        if self._last_pts is None:
            raise MienError("no frame could be decoded")
        self._encode(None)
        self._copy_sound(until=None)

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._picture.encode(frame):
            packet.duration = self._durations.pop(packet.pts or 0, 0)
            self._output.mux(packet)

    def _copy_sound(self, until: Fraction | None) -> None:
        for packet in self._sound:
            is_ahead = (
                until is not None
                and packet.time_base
                and (packet.dts or 0) * packet.time_base > until
            )
            packet.stream = self._copies[packet.stream_index]
            self._output.mux(packet)
            if is_ahead:
                return
