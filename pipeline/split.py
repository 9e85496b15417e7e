"""Finds copies, and writes each split to a file of its own, so that training never opens the test split."""

from pathlib import Path

from mien.datasets.face_set import SPLITS, FaceSet
from mien.datasets.split import SplitSettings, split
from mien.errors import exit_on_error
from mien.files import write_json
from mien.project.workspace import load_params

with exit_on_error():
    faces = split(
        FaceSet.load(Path("data/crop/faces.npz")), SplitSettings(**load_params()["split"])
    )
    counts = {}
    for name in SPLITS:
        part = faces.take(faces.splits == name)
        part.save(Path(f"data/split/{name}.npz"))
        counts[name] = part.class_counts()
        copies = (
            f", of which {part.leaked.sum():,} copy a training face" if part.leaked.any() else ""
        )
        print(f"{name}: {len(part):,} faces{copies}")
    write_json(Path("data/split/counts.json"), counts)
