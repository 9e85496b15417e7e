"""The stages before training, on large inputs.

    python benchmarks/scale.py LABELLED_PHOTOS

Run `dvc repro split` first. The tables are FER2013's training images, each time warped anew.
The 720p photos are the labelled faces on a textured wall.
"""

import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from common import labelled_photos, peak_megabytes, print_table, timed

from mien.datasets.face_set import FaceSet
from mien.faces.geometry import Region, cut
from mien.faces.images import resize, to_bgr

FER2013_ROWS = 35_887
random = np.random.default_rng(0)


def write_table(path: Path, count: int) -> None:
    faces = FaceSet.load(Path("data/split/train.npz"))
    labels, words = faces.labels, np.arange(256).astype(str).astype(object)
    with path.open("w") as table:
        table.write("emotion,pixels\n")
        for row in np.arange(count) % len(faces):
            view = Region(
                *random.uniform(21, 27, 2), *random.uniform(40, 52, 2), random.uniform(-0.3, 0.3)
            )
            table.write(
                f"{labels[row]},{' '.join(words[cut(faces.images[row, ..., 0], view, 48).ravel()])}\n"
            )


def write_photos(folder: Path, count: int) -> None:
    faces, pictures = labelled_photos(Path(sys.argv[1]))
    wall = resize(random.integers(90, 170, (180, 320, 3), np.uint8), 1280, 720)
    for number in range(count):
        row, photo = number % len(faces), wall.copy()
        top, left = random.integers(0, 400), random.integers(0, 960)
        photo[top : top + 300, left : left + 300] = to_bgr(
            resize(pictures.load("photos", faces.ids[row]), 300, 300)
        )
        (folder / faces.classes[faces.labels[row]]).mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(folder / faces.classes[faces.labels[row]] / f"{number}.jpg"), photo)


rows = []
for name, write, count in (
    ("photos", write_photos, 1580),
    ("table.csv", write_table, FER2013_ROWS),
    ("table.csv", write_table, 10 * FER2013_ROWS),
):
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch, name), count)
        timed("mien", "init", "project", "--data", name, cwd=Path(scratch))
        start = time.perf_counter()
        peak = peak_megabytes("dvc", "repro", "balance", cwd=Path(scratch, "project"))
        rows.append([f"{count:,} in {name}", f"{time.perf_counter() - start:.0f}", f"{peak:,.0f}"])
print_table(["Input", "`dvc repro balance`, s", "peak MB"], rows)
