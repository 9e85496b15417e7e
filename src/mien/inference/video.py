"""Reading a video file as upright frames with their own timestamps."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from mien.errors import MienError
from mien.faces.images import Pixels
from mien.parallel import read_ahead

MAX_FRAME_PIXELS = 8192 * 4320
_END_TOLERANCE_S = 0.5


@dataclass(frozen=True, slots=True)
class Frame:
    pixels: Pixels
    time_s: float
    """From the first frame."""
    stamp: Fraction
    """In seconds on the container's clock, which its sound shares."""
    duration: Fraction


def open_container(path: Path) -> InputContainer:
    try:
        # A playlist dressed as a video file must not reach the network.
        return av.open(path, options={"protocol_whitelist": "file"})
    except av.FFmpegError as error:
        cause = (
            error.strerror
            if isinstance(error, OSError)
            else "not a video, or cut off before its index"
        )
        raise MienError(str(cause)) from error


class Video:
    """Iterating yields the frames that decode, and then raises if the file is cut off or damaged."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        with open_container(self.path) as container:
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream) or stream.cctx is None:
                raise MienError("the file holds no video that can be decoded")
            if stream.cctx.width * stream.cctx.height > MAX_FRAME_PIXELS:
                raise MienError("its frames are larger than the limit of 8192×4320")
            self._index = stream.index
            rate = stream.average_rate or stream.guessed_rate or 25
            self.rate = Fraction(rate.numerator, rate.denominator)
            self.frame_count = stream.frames or None

    def __iter__(self) -> Iterator[Frame]:
        return read_ahead(self._decode(), depth=4)

    def _decode(self) -> Iterator[Frame]:
        count, first, stamp = 0, None, -1 / self.rate
        converter = VideoReformatter()
        try:
            for frame, aspect in self._decoded_frames():
                # A raw stream has no clock.
                stamp = (
                    stamp + 1 / self.rate
                    if frame.pts is None or not frame.time_base
                    else frame.pts * frame.time_base
                )
                first = stamp if first is None else first
                rgb = converter.reformat(
                    frame, round(frame.width * aspect), format="rgb24", threads=1
                )
                pixels = np.ascontiguousarray(
                    np.rot90(rgb.to_ndarray(), round(frame.rotation / 90)), np.uint8
                )
                duration = (
                    frame.duration * frame.time_base
                    if frame.duration and frame.time_base
                    else 1 / self.rate
                )
                yield Frame(pixels, float(stamp - first), stamp, duration)
                count += 1
        except (av.FFmpegError, EOFError) as error:
            cause = getattr(error, "strerror", None) or error
            raise MienError(f"cut off or damaged; {count:,} frames were read ({cause})") from error
        if not count:
            raise MienError("no frame could be decoded")

    def _decoded_frames(self) -> Iterator[tuple[av.VideoFrame, float]]:
        with open_container(self.path) as container:
            stream = container.streams[self._index]
            assert isinstance(stream, av.VideoStream)
            stream.cctx.thread_type = "AUTO"
            aspect = float(stream.sample_aspect_ratio or 1)
            aspect = aspect if 0.25 <= aspect <= 4 else 1
            reached, fault = 0.0, None
            for packet in container.demux():
                if packet.pts is not None and packet.time_base:
                    reached = max(
                        reached, float((packet.pts + (packet.duration or 0)) * packet.time_base)
                    )
                if packet.stream_index != self._index:
                    continue
                if packet.is_corrupt:
                    fault = "a frame is incomplete"
                    continue
                try:
                    yield from ((frame, aspect) for frame in stream.decode(packet))
                except av.InvalidDataError as error:  # later frames may still decode
                    fault = error.strerror
            # Most formats just end where they were cut, without an error.
            declared = (container.duration or 0) / av.time_base
            if 0 < reached < declared - _END_TOLERANCE_S:
                fault = f"it ends at {reached:.1f} s of {declared:.1f} s"
            if fault:
                raise EOFError(fault)
