"""Finished models whose scores a new one learns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor, nn

from mien.errors import MienError
from mien.faces.crops import Preprocessing
from mien.inference.locations import locate_models
from mien.inference.model_file import ModelFile
from mien.training.hardware import has_fast_bfloat16
from mien.training.networks.base import as_faces
from mien.training.other_models import require_classes, require_preprocessing
from mien.training.weights import Weights

_PIXELS_PER_CALL = 2**23


@dataclass(frozen=True)
class Teacher:
    name: str
    classes: Sequence[str]
    preprocessing: Preprocessing
    seen: str
    scores: Callable[[Tensor], Tensor]
    """Probabilities for N×C×H×W pixels between 0 and 1, of the teacher's own size."""


def load_teachers(names: Sequence[str], project: Path, classes: Sequence[str]) -> list[Teacher]:
    teachers = [
        _from_weights(path) if path.suffix == ".safetensors" else _from_model_file(path)
        for path in locate_models(names, project)
    ]
    for teacher in teachers:
        require_classes(teacher.name, teacher.classes, classes)
    return teachers


def _from_model_file(path: Path) -> Teacher:
    model = ModelFile(path)

    def scores(pixels: Tensor) -> Tensor:
        return torch.from_numpy(model.scores(as_faces(pixels))).to(pixels.device)

    return Teacher(path.name, model.info.classes, model.info.preprocessing, model.seen, scores)


def _from_weights(path: Path) -> Teacher:
    weights = Weights.load(path)
    if not weights.preprocessing:
        raise MienError(f"{path.name} does not state its preprocessing. Name its model.onnx.")
    network = weights.rebuild(weights.preprocessing.shape).eval()

    @torch.no_grad()
    def scores(pixels: Tensor) -> Tensor:
        device = pixels.device
        if network.classifier.weight.device != device:
            network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        with torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bfloat16(device)):
            logits: Tensor = network(pixels.clamp(0, 1))
        return logits.float().softmax(dim=1)

    return Teacher(path.name, weights.classes, weights.preprocessing, weights.seen, scores)


class Teachers:
    """Scores each batch as the student sees it, augmentation included (Beyer et al., 2022)."""

    def __init__(self, teachers: Sequence[Teacher], student: Preprocessing) -> None:
        self.teachers = teachers
        for teacher in teachers:
            own = teacher.preprocessing
            # Crops can be resized and grey ones given colour; ready crops suit any detector.
            colour = own.colour or student.colour
            suitable = replace(student, size=own.size, colour=colour, detector=own.detector)
            require_preprocessing(teacher.name, own, suitable)

    def __call__(self, pixels: Tensor) -> Tensor:
        """Probabilities for N×C×H×W pixels between 0 and 1.

        Each scores a part. Batches are shuffled and the loss is linear in its targets, so the
        student learns their mean for the price of one teacher.
        """
        scores = []
        parts = pixels.tensor_split(len(self.teachers))
        for teacher, part in zip(self.teachers, parts, strict=True):
            size, _, channels = teacher.preprocessing.shape
            for faces in part.split(_PIXELS_PER_CALL // size**2) if len(part) else ():
                resized = nn.functional.interpolate(faces, size, mode="bilinear", antialias=True)
                scores.append(teacher.scores(resized.expand(-1, channels, -1, -1)))
        return torch.cat(scores)
