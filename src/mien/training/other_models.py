"""Finished model files that take part in a run: as teachers, or as members of an ensemble."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from mien.datasets.names import class_key
from mien.errors import MienError
from mien.faces.crops import Preprocessing
from mien.inference.locations import locate_models
from mien.inference.model_file import ModelFile
from mien.training.networks.base import as_faces


def load_models(names: Sequence[str], project: Path, classes: Sequence[str]) -> list[ModelFile]:
    models = list(map(ModelFile, locate_models(names, project)))
    for model in models:
        if list(map(class_key, model.info.classes)) != list(map(class_key, classes)):
            raise MienError(
                f"{model.path.name} has the classes {', '.join(model.info.classes)}, but this "
                f"data has {', '.join(classes)}."
            )
    return models


def require_preprocessing(model: ModelFile, wanted: Preprocessing) -> None:
    if model.info.preprocessing != wanted:
        raise MienError(f"{model.path.name} takes {model.info.preprocessing}, not {wanted}.")


class Teachers:
    """Scores each batch as the student sees it, augmentation included (Beyer et al., 2022)."""

    def __init__(self, models: Sequence[ModelFile], student: Preprocessing) -> None:
        self.models = models
        for model in models:
            own = model.info.preprocessing
            # Crops can be resized and grey ones given colour; ready crops suit any detector.
            colour = own.colour or student.colour
            require_preprocessing(
                model, replace(student, size=own.size, colour=colour, detector=own.detector)
            )

    def __call__(self, pixels: Tensor) -> Tensor:
        """Probabilities for N×C×H×W pixels between 0 and 1.

        Each scores a part. Batches are shuffled and the loss is linear in its targets, so the
        student learns their mean for the price of one teacher.
        """
        scores = []
        for model, part in zip(self.models, pixels.tensor_split(len(self.models)), strict=True):
            size, _, channels = model.info.preprocessing.shape
            resized = nn.functional.interpolate(part, size, mode="bilinear", antialias=True)
            scores.append(model.scores(as_faces(resized.expand(-1, channels, -1, -1))))
        return torch.from_numpy(np.concatenate(scores)).to(pixels.device)
