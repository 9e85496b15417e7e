"""Checks that finished models can take part in a run: as teachers, or as members of an ensemble."""

from collections.abc import Sequence
from pathlib import Path

from mien.datasets.names import class_key
from mien.errors import MienError
from mien.faces.crops import Preprocessing
from mien.inference.locations import locate_models
from mien.inference.model_file import ModelFile


def load_models(names: Sequence[str], project: Path, classes: Sequence[str]) -> list[ModelFile]:
    models = list(map(ModelFile, locate_models(names, project)))
    for model in models:
        require_classes(model.path.name, model.info.classes, classes)
    return models


def require_classes(name: str, own: Sequence[str], wanted: Sequence[str]) -> None:
    if list(map(class_key, own)) != list(map(class_key, wanted)):
        raise MienError(
            f"{name} has the classes {', '.join(own)}, but this data has {', '.join(wanted)}."
        )


def require_preprocessing(name: str, own: Preprocessing, wanted: Preprocessing) -> None:
    if own != wanted:
        raise MienError(f"{name} takes {own}, not {wanted}.")
