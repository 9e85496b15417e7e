"""Each stage and each of a project's commands, on small and large data sets.

    python benchmarks/scale.py LABELLED_PHOTOS [COUNT]

Run `dvc repro split` first. The tables are FER2013's training images, each time warped anew.
The 720p photos are the labelled faces on a textured wall. A tiny network is trained for one epoch, so
that the figures show the work around it.
"""

import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from common import labelled_photos, print_table, timed

from mien.datasets.face_set import FaceSet
from mien.faces.geometry import Region, cut
from mien.faces.images import resize, to_bgr

FER2013_ROWS = 35_887
TINY = (
    "model=small",
    "model.network.stem_width=8",
    "model.network.widths=[8,16,32]",
    "trainer.epochs=1",
    "trainer.batch_size=32",
    "export=plain",
)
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
    # The classes take turns, so that a small set has enough of each.
    order = np.argsort(
        [(faces.labels[:row] == label).sum() for row, label in enumerate(faces.labels)]
    )
    for number in range(count):
        row, photo = order[number % len(faces)], wall.copy()
        top, left = random.integers(0, 400), random.integers(0, 960)
        photo[top : top + 300, left : left + 300] = to_bgr(
            resize(pictures.load("photos", faces.ids[row]), 300, 300)
        )
        (folder / faces.classes[faces.labels[row]]).mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(folder / faces.classes[faces.labels[row]] / f"{number}.jpg"), photo)


def stage_seconds(project: Path) -> dict[str, float]:
    """From DVC's announcement of each stage to that of the next, so its hashing counts too."""
    starts, output = {}, []
    with subprocess.Popen(
        ["dvc", "repro"], cwd=project, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as run:
        for line in run.stdout:
            output.append(line)
            if stage := re.match(r"Running stage '(\w+)'", line):
                starts[stage[1]] = time.perf_counter()
    if run.returncode:
        raise SystemExit("".join(output))
    return dict(zip(starts, np.diff([*starts.values(), time.perf_counter()]), strict=True))


def measure(data: Path) -> dict[str, float]:
    project = data.with_name("project")
    figures = {"`mien init`": timed("mien", "init", project, "--data", data).seconds}
    timed("mien", "configure", *TINY, cwd=project)
    figures |= stage_seconds(project)
    for command in ("dvc repro", "mien compare", "mien explain"):
        figures[f"then `{command}`"] = timed(*command.split(), cwd=project).seconds
    figures["`mien evaluate`, all faces"] = timed("mien", "evaluate", data, cwd=project).seconds
    return figures


columns = {}
for count, title, name, write in (
    (100, "photos", "photos", write_photos),
    (1580, "photos", "photos", write_photos),
    (FER2013_ROWS, "rows", "table.csv", write_table),
    (10 * FER2013_ROWS, "rows", "table.csv", write_table),
):
    if sys.argv[2:] in ([], [str(count)]):
        with tempfile.TemporaryDirectory() as scratch:
            write(Path(scratch, name), count)
            columns[f"{count:,} {title}"] = measure(Path(scratch, name))
steps = next(iter(columns.values()))
print_table(
    ["Seconds", *columns],
    [[step, *(f"{column[step]:.1f}" for column in columns.values())] for step in steps],
)
# Linux reports the largest of the finished processes, this one's own memory at their start included.
print(
    f"\nPeak memory: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9:.1f} GB"
)
