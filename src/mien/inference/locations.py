"""Finding a model by its name or its path."""

import os
from collections.abc import Sequence
from pathlib import Path

from mien.errors import MienError

BUNDLED_FOLDER = Path(__file__).parent.parent / "models"
BUNDLED = ("ferplus", "fer2013")
DEFAULT_MODEL = BUNDLED[0]


def locate_model(model: str | os.PathLike[str], folder: Path = Path()) -> Path:
    path = BUNDLED_FOLDER / f"{model}.onnx" if model in BUNDLED else folder / model
    if not path.is_file():
        raise MienError(
            f"There is no model {str(model)!r}. Name {' or '.join(BUNDLED)}, or an ONNX file."
        )
    return path


def locate_models(names: Sequence[str], project: Path) -> list[Path]:
    """The finished models that a run builds on."""
    if isinstance(names, str):
        raise MienError(f"Teachers and ensembles are lists: write [{names}].")
    paths = [locate_model(name, project) for name in names]
    for path in paths:
        for stage in ("train", "export"):
            _refuse_output(path, project, stage)
    return paths


def locate_weights(name: str, project: Path) -> Path:
    path = BUNDLED_FOLDER / f"{name}.safetensors" if name == DEFAULT_MODEL else project / name
    if not path.is_file():
        raise MienError(
            f"There are no weights {name!r} to start from. Name {DEFAULT_MODEL}, or a copy of "
            "an earlier run's data/train/weights.safetensors."
        )
    _refuse_output(path, project, "train")
    return path


def _refuse_output(path: Path, project: Path, stage: str) -> None:
    if (project / "data" / stage).resolve() in path.resolve().parents:
        raise MienError(
            f"The run replaces {path.name}. Copy it out of data/{stage}, and name the copy."
        )
