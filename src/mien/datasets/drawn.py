"""Cartoon faces for the demonstration and the tests. They say nothing about real faces."""

from pathlib import Path

import cv2
import numpy as np

from mien.datasets.names import EXPRESSIONS
from mien.faces.images import Pixels, resize
from mien.files import write_text

# Brow slant, brow lift, eye opening, smile, mouth opening
_LOOKS = {
    "angry": (9, -3, 5, -3, 0),
    "disgust": (4, -4, 2, -9, 7),
    "fear": (-8, 4, 10, -4, 10),
    "happy": (0, 1, 5, 14, 6),
    "sad": (-8, 0, 4, -12, 0),
    "surprise": (0, 9, 11, 0, 22),
    "neutral": (0, 0, 6, 0, 0),
}


def draw_face(expression: str, random: np.random.Generator, size: int = 48) -> Pixels:
    slant, lift, eyes, smile, gape = np.array(_LOOKS[expression]) + random.normal(0, 1.5, 5)
    backdrop = random.integers(0, 256, (6, 6), np.uint8)
    canvas = resize(backdrop, 192, 192)
    ink = int(random.integers(0, 60))
    head = (int(random.integers(70, 88)), int(random.integers(84, 98)))
    cv2.ellipse(canvas, (96, 100), head, 0, 0, 360, int(random.integers(130, 240)), -1)
    for side in (-1, 1):
        x = 96 + side * 36
        cv2.ellipse(canvas, (x, 78), (14, max(round(eyes), 1)), 0, 0, 360, ink, -1)
        inner, outer = round(56 - lift + slant), round(56 - lift - slant)
        cv2.line(canvas, (x - side * 18, inner), (x + side * 18, outer), ink, 6)
    cv2.line(canvas, (96, 92), (96, 118), ink + 60, 5)
    across = np.linspace(-1, 1, 15)
    lips = [
        np.column_stack([96 + 32 * across, 146 + (smile + edge) * (1 - across**2) - smile / 2])
        for edge in (-max(gape, 0) / 2, max(gape, 0) / 2)
    ]
    outline = np.concatenate([lips[0], lips[1][::-1]]).round().astype(np.int32)
    cv2.fillPoly(canvas, [outline], ink)
    cv2.polylines(canvas, [outline], True, ink, 5)
    pose = cv2.getRotationMatrix2D((96, 96), random.normal(0, 6), random.uniform(0.92, 1.08))
    posed = np.asarray(
        cv2.warpAffine(canvas, pose, (192, 192), borderMode=cv2.BORDER_REPLICATE), np.uint8
    )
    noisy = resize(posed, size, size) + random.normal(0, 5, (size, size))
    return noisy.clip(0, 255).astype(np.uint8)


def write_drawn_table(path: Path, count: int, seed: int = 0) -> None:
    """A file laid out like `fer2013.csv`, with a blank and a leaked copy for the stages to find."""
    random = np.random.default_rng(seed)
    faces = [draw_face(EXPRESSIONS[row % 7], random) for row in range(count)]
    faces[1] = np.zeros_like(faces[1])
    faces[-1] = faces[(count - 1) % 7 + 7]
    lines = ["emotion,pixels,Usage"]
    for row, face in enumerate(faces):
        usage = (
            "Training"
            if row < 0.7 * count
            else "PublicTest"
            if row < 0.85 * count
            else "PrivateTest"
        )
        lines.append(f"{row % 7},{' '.join(map(str, face.ravel().tolist()))},{usage}")
    write_text(path, "\n".join(lines) + "\n")
