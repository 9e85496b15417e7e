"""Evens out or enlarges the training split."""

from pathlib import Path

from hydra.utils import instantiate

from mien.datasets.face_set import FaceSet
from mien.errors import exit_on_error
from mien.files import write_json
from mien.project.workspace import load_params

with exit_on_error():
    params = load_params()
    method = instantiate(params["balance"], _partial_=True)
    faces = method(FaceSet.load(Path("data/split/train.npz")), seed=params["seed"])
    faces.save(Path("data/balance/train.npz"))
    write_json(Path("data/balance/counts.json"), faces.class_counts())
    print(f"{len(faces):,} training faces: {faces.class_counts()}")
