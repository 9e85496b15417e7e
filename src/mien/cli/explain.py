"""`mien explain`"""

from argparse import Namespace
from pathlib import Path

from mien.datasets.face_set import FaceSet
from mien.errors import MienError
from mien.files import write_json
from mien.project.workspace import load_params
from mien.training.explain import explain
from mien.training.weights import Weights


def run(options: Namespace) -> None:
    params, path = load_params(), Path("data/train/weights.safetensors")
    if not path.exists():
        raise MienError("Nothing has been trained here yet. Run `dvc repro`.")
    faces = FaceSet.load(Path("data/split/validation.npz"))
    network = Weights.load(path).restore(params["model"]["network"], faces.images.shape[1:])
    figures = explain(network, faces.take(~faces.leaked), options.output, options.layer)
    write_json(options.output / "figures.json", figures)
    print(
        *(f"{name}: {value}" for name, value in figures.items()),
        f"The pictures are in {options.output}.",
        sep="\n",
    )
