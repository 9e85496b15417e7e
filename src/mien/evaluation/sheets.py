"""Contact sheets. They show faces, so they stay out of git and off remote servers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from mien.datasets.face_set import FaceSet
from mien.faces.images import resize, to_rgb
from mien.files import replacing

_CELL, _GAP, _LINE = 96, 6, 14


def write_sheet(
    path: Path,
    images: Sequence[np.ndarray] | np.ndarray,
    captions: Sequence[str],
    columns: int = 12,
) -> None:
    lines = max((caption.count("\n") + 1 for caption in captions), default=1)
    width, height = _CELL + _GAP, _CELL + _GAP + lines * _LINE
    rows = max(-(-len(images) // columns), 1)
    sheet = Image.new("RGB", (columns * width + _GAP, rows * height + _GAP), "white")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(11)
    for index, (image, caption) in enumerate(zip(images, captions, strict=True)):
        left, top = _GAP + index % columns * width, _GAP + index // columns * height
        sheet.paste(Image.fromarray(to_rgb(resize(image.squeeze(), _CELL, _CELL))), (left, top))
        draw.multiline_text((left, top + _CELL + 1), caption, "black", font, spacing=2)
    with replacing(path) as scratch:
        sheet.save(scratch)


def write_class_sheet(path: Path, faces: FaceSet, per_class: int = 12) -> None:
    random, labels = np.random.default_rng(0), faces.labels
    rows = np.concatenate(
        [random.permutation(np.flatnonzero(labels == k))[:per_class] for k in np.unique(labels)]
    )
    write_sheet(path, faces.images[rows], faces.classes[labels[rows]].tolist(), per_class)
