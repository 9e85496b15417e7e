"""Each person's scores over the length of a video, as a picture."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw

from mien.inference.drawing import class_colours, font
from mien.inference.results import Prediction

_MOST_BINS = 1000
_SHORTEST_STAY = 3  # frames
_LEFT, _TOP, _WIDTH, _ROW = 110, 56, 1000, 46
_INK, _FAINT, _PRESENT = "#20242c", "#dfe3e8", "#f3f5f7"


class Timeline:
    """Bins grow wider as the video goes on, so that memory does not grow with it."""

    def __init__(self, classes: list[str]) -> None:
        self._classes = classes
        self._bin_s, self._end_s = 0.01, 0.0
        self._occupied: set[int] = set()
        # For each person and bin, the summed scores. They add up to the number of frames.
        self._sums: dict[int, dict[int, np.ndarray]] = defaultdict(dict)

    def add(self, prediction: Prediction) -> None:
        time_s = max(prediction.time_s or 0.0, 0.0)
        self._end_s = max(self._end_s, time_s)
        while time_s >= self._bin_s * _MOST_BINS:
            self._widen()
        place = int(time_s / self._bin_s)
        self._occupied.add(place)
        for face in prediction:
            bins = self._sums[face.track or 0]
            bins[place] = bins.get(place, 0) + np.fromiter(face.scores.values(), np.float32)

    def pictures(self) -> Iterator[tuple[int, Image.Image]]:
        for track, bins in self._sums.items():
            if round(np.sum(list(bins.values()))) >= min(_SHORTEST_STAY, len(self._occupied)):
                yield track, self._draw(track, bins)

    def _widen(self) -> None:
        self._bin_s *= 2
        self._occupied = {place // 2 for place in self._occupied}
        for track, bins in self._sums.items():
            merged = self._sums[track] = {}
            for place, sums in bins.items():
                merged[place // 2] = merged.get(place // 2, 0) + sums

    def _draw(self, track: int, bins: dict[int, np.ndarray]) -> Image.Image:
        bottom = _TOP + _ROW * len(self._classes)
        image = Image.new("RGB", (_LEFT + _WIDTH + 30, bottom + 44), "white")
        draw = ImageDraw.Draw(image)
        draw.text(
            (_LEFT, 26), f"Person {track}: score of each expression over time", _INK, font(20), "lm"
        )
        colours = class_colours(self._classes)
        length_s = self._end_s + self._bin_s
        # A bin with no frame in it continues the one before.
        starts = sorted(self._occupied)
        edges = [
            _LEFT + round(_WIDTH * min(place * self._bin_s / length_s, 1)) for place in starts
        ] + [_LEFT + _WIDTH]
        for row, name in enumerate(self._classes):
            base = _TOP + (row + 1) * _ROW
            draw.text((_LEFT - 10, base - _ROW / 2), name, _INK, font(15), "rm")
            for place, left, right in zip(starts, edges, edges[1:], strict=False):
                if place in bins:
                    height = round((_ROW - 6) * float(bins[place][row] / bins[place].sum()))
                    draw.rectangle((left, base - _ROW + 6, right, base), _PRESENT)
                    draw.rectangle((left, base - height, right, base), colours[name])
            draw.line((_LEFT, base, _LEFT + _WIDTH, base), _FAINT)
        step = next(
            s
            for s in (0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, length_s / 10)
            if length_s / s <= 12
        )
        for tick in np.arange(0, length_s, step).tolist():
            x = _LEFT + _WIDTH * tick / length_s
            label = f"{tick:.4g} s" if step < 30 else f"{tick / 60:.4g} min"
            draw.line((x, bottom, x, bottom + 6), _INK)
            draw.text((x, bottom + 20), label, _INK, font(14), "mm")
        return image
