"""Boxes, labels and score bars on a picture."""

from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from mien.faces.images import Pixels, to_rgb
from mien.inference.results import UNCERTAIN, Face, Prediction

Colour = tuple[int, int, int] | tuple[int, int, int, int]
_EXPRESSIONS = {
    "angry": "#e5594f",
    "disgust": "#6fb04a",
    "fear": "#a883e0",
    "happy": "#f2b632",
    "sad": "#5b9be6",
    "surprise": "#f08a3c",
    "neutral": "#9aa7b4",
    "contempt": "#39b8ae",
}
_INK, _PAPER = (20, 22, 28), (240, 240, 240)


def class_colours(classes: list[str]) -> dict[str, str]:
    """An expression always has the same colour; other classes take those that are left."""
    spare = [colour for name, colour in _EXPRESSIONS.items() if name not in classes]
    spare += [f"hsl({index * 137 % 360}, 60%, 65%)" for index in range(len(classes))]
    return {UNCERTAIN: "#d5d9de"} | {
        name: _EXPRESSIONS.get(name) or spare.pop(0) for name in classes
    }


def annotate(
    pixels: Pixels, prediction: Prediction, *, scores: bool = False, caption: str = ""
) -> Pixels:
    """An RGB copy of the picture with the prediction drawn on it."""
    canvas = to_rgb(pixels).copy()
    for face in prediction:
        colours = {
            name: ImageColor.getrgb(colour)
            for name, colour in class_colours(list(face.scores)).items()
        }
        x1, y1, x2, y2 = map(round, face.box)
        size = max(min((x2 - x1) // 24 * 4, max(canvas.shape) // 45), 12)
        cv2.rectangle(canvas, (x1, y1), (x2 - 1, y2 - 1), colours[face.label], max(size // 8, 2))
        track = "" if face.track is None else f"#{face.track} "
        label = _text(f"{track}{face.label} {face.confidence:.0%}", size, _INK, colours[face.label])
        _paste(canvas, label, x1 - 1, y1 - len(label))
        if scores:
            _paste(canvas, _score_bars(face, colours), x2 + 4, y1)
    if caption:
        _paste(canvas, _text(caption, 14, _PAPER, _INK), 0, 0)
    return canvas


def _score_bars(face: Face, colours: dict[str, Colour]) -> Pixels:
    names = [_text(name, 11, _PAPER, _INK) for name in face.scores]
    left, height = max(name.shape[1] for name in names), len(names[0])
    panel = np.full((height * len(names), left + 64, 3), _INK, np.uint8)
    for row, (name, score) in enumerate(face.scores.items()):
        _paste(panel, names[row], 0, row * height)
        panel[row * height + 4 : (row + 1) * height - 4, left : left + 1 + round(58 * score)] = (
            colours[name]
        )
    return panel


@lru_cache(maxsize=32)
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


@lru_cache(maxsize=1024)
def _text(text: str, size: int, colour: Colour, background: Colour) -> Pixels:
    image = Image.new(
        "RGB", (round(font(size).getlength(text) + size / 2), round(size * 1.4)), background
    )
    ImageDraw.Draw(image).text((size / 4, image.height / 2), text, colour, font(size), anchor="lm")
    return np.asarray(image)


def _paste(canvas: Pixels, patch: Pixels, left: int, top: int) -> None:
    """A patch that would stick out is moved inside."""
    patch = patch[: canvas.shape[0], : canvas.shape[1]]
    left = min(max(left, 0), canvas.shape[1] - patch.shape[1])
    top = min(max(top, 0), canvas.shape[0] - patch.shape[0])
    canvas[top : top + patch.shape[0], left : left + patch.shape[1]] = patch
