"""Finding a model by its name or its path."""

import os
from pathlib import Path

from mien.errors import MienError

BUNDLED_FOLDER = Path(__file__).parent.parent / "models"
BUNDLED = ("ferplus", "fer2013")
DEFAULT_MODEL = BUNDLED[0]


def locate_model(model: str | os.PathLike[str]) -> Path:
    path = BUNDLED_FOLDER / f"{model}.onnx" if model in BUNDLED else Path(model)
    if not path.is_file():
        raise MienError(
            f"There is no model {str(model)!r}. Name {' or '.join(BUNDLED)}, or an ONNX file."
        )
    return path


def locate_weights(name: str, project: Path) -> Path:
    path = BUNDLED_FOLDER / f"{name}.safetensors" if name == DEFAULT_MODEL else project / name
    if not path.is_file():
        raise MienError(
            f"There are no weights {name!r} to start from. Name {DEFAULT_MODEL}, or a copy of "
            "an earlier run's data/train/weights.safetensors."
        )
    if (project / "data" / "train").resolve() in path.resolve().parents:
        raise MienError(
            f"Training replaces {name}. Copy it out of data/train, and start from the copy."
        )
    return path
