"""Small and large inputs for the benchmarks, made from two real files."""

from collections.abc import Iterable
from functools import cache
from itertools import cycle, islice
from pathlib import Path

import av
import numpy as np
from common import labelled_photos
from PIL import Image

from mien.faces.images import Pixels, resize, to_grey, to_rgb
from mien.inference.video import Video

RATE = 25
MANY = 10_000


class Inputs:
    def __init__(self, portraits: Path, clip: Path) -> None:
        self.clip = clip
        faces, pictures = labelled_photos(portraits)
        self.portrait = cache(lambda row: to_rgb(pictures.load("photos", faces.ids[row])))
        self.count = len(faces)
        self.random = np.random.default_rng(1)

    def crowd(self, width: int, height: int, rows: int, columns: int) -> Pixels:
        """Portraits in a grid, on a textured wall."""
        wall = resize(self.random.integers(90, 170, (180, 320, 3), np.uint8), width, height)
        side = min(width // columns, height // rows) * 3 // 4
        for place in range(rows * columns):
            top, left = place // columns * height // rows, place % columns * width // columns
            face = resize(self.portrait(37 * place % self.count), side, side)
            wall[top + side // 6 :, left + side // 6 :][:side, :side] = face
        return wall

    def crop(self, path: Path, number: int = 0) -> None:
        Image.fromarray(resize(to_grey(self.portrait(number % self.count)), 48, 48)).save(path)

    def photo(self, path: Path, number: int = 0) -> None:
        Image.fromarray(self.portrait(number % self.count)).save(path, quality=90)

    def group(self, path: Path, width: int, height: int, rows: int, columns: int) -> None:
        grain = self.random.integers(0, 8, (height, width, 1), np.uint8)
        pixels = np.minimum(self.crowd(width, height, rows, columns), 247) + grain
        Image.fromarray(pixels).save(path, quality=92)

    def many(self, folder: Path, suffix: str) -> None:
        folder.mkdir()
        for number in range(MANY):
            (self.crop if suffix == "png" else self.photo)(folder / f"{number}.{suffix}", number)

    def one_face(self, path: Path, height: int, seconds: int) -> None:
        frames = [resize(frame.pixels, 640, 360) for frame in Video(self.clip)]
        looped = islice(cycle(frames + frames[::-1]), seconds * RATE)
        _encode(path, (resize(frame, height * 16 // 9, height) for frame in looped))

    def thirty_faces(self, path: Path, seconds: int) -> None:
        crowd = self.crowd(1920, 1080, 5, 6)
        sway = (round(20 * np.sin(number / 20)) for number in range(seconds * RATE))
        _encode(path, (np.roll(crowd, shift, axis=1) for shift in sway))


def _encode(path: Path, frames: Iterable[Pixels]) -> None:
    with av.open(str(path), "w") as output:
        stream = output.add_stream("libx264", RATE, {"preset": "veryfast"})
        for number, pixels in enumerate(frames):
            if not number:
                stream.cctx.height, stream.cctx.width = pixels.shape[:2]
            output.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        output.mux(stream.encode(None))
