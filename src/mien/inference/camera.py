"""The newest frame from a camera, a stream or a file. Frames that wait are dropped."""

import os
import re
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import cv2

from mien.errors import MienError
from mien.faces.images import Pixels

SILENCE_S = 10


class Camera:
    """Iterating yields BGR pixels and their time. A file plays at its own speed, then ends."""

    def __init__(self, source: str) -> None:
        self._is_file = Path(source).is_file()
        is_device = not self._is_file and (source.isdecimal() or source.startswith("/dev/"))
        # A stream's address may hold a password or a token.
        self.name = (
            source
            if self._is_file
            else f"camera {source}"
            if is_device
            else re.sub(r"(?<=://).*@|\?.*", "", source)
        )
        if not (self._is_file or is_device or "://" in source):
            raise MienError(f"{source} is not a camera number, a stream's address or a file.")
        os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        if is_device:
            self._capture = (
                cv2.VideoCapture(int(source)) if source.isdecimal() else cv2.VideoCapture(source)
            )
        else:
            limits = [
                cv2.CAP_PROP_OPEN_TIMEOUT_MSEC,
                1000 * SILENCE_S,
                cv2.CAP_PROP_READ_TIMEOUT_MSEC,
                1000 * SILENCE_S,
            ]
            self._capture = cv2.VideoCapture(source, cv2.CAP_FFMPEG, limits)
        if not self._capture.isOpened():
            hint = (
                "is one connected, free, and allowed for this program?"
                if is_device
                else "no video could be read from it"
            )
            raise MienError(f"Cannot open {self.name}: {hint}")
        self._changed = threading.Condition()
        self._newest: tuple[Pixels, float] | None = None
        self._ended = False

    def __iter__(self) -> Iterator[tuple[Pixels, float]]:
        reader = threading.Thread(target=self._read, daemon=True)
        reader.start()
        try:
            while True:
                with self._changed:
                    self._changed.wait_for(
                        lambda: self._newest or self._ended, None if self._is_file else SILENCE_S
                    )
                    frame, self._newest = self._newest, None
                if frame is None:
                    break
                yield frame
        finally:
            self._ended = True
            reader.join(2)
        if not self._is_file:
            raise MienError(
                f"{self.name} stopped sending frames: it was unplugged, or the stream ended."
            )

    def _read(self) -> None:
        start = time.monotonic()
        while not self._ended:
            success, pixels = self._capture.read()
            if not success:
                break
            time_s = time.monotonic() - start
            if self._is_file:
                due_s = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                time.sleep(max(due_s - time_s, 0))
                time_s = due_s
            with self._changed:
                self._newest = pixels.astype("uint8", copy=False), time_s
                self._changed.notify()
        self._capture.release()
        with self._changed:
            self._ended = True
            self._changed.notify()
