"""The table of labelled faces that the stages hand on."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np

from mien.datasets.columns import load_columns, save_columns

FORMAT_VERSION = 1
TRAIN, VALIDATION, TEST = SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class FaceSet:
    """Every field but `classes` has one entry per face."""

    classes: np.ndarray
    sources: np.ndarray
    ids: np.ndarray
    """Within the source: a relative path, or a row number where the pixels stand in a table."""
    digests: np.ndarray
    """Of the source picture's pixels."""
    cropped: np.ndarray
    """Whether the source picture shows just the face."""
    subjects: np.ndarray
    """Empty where the person is unknown."""
    splits: np.ndarray
    """Empty until assigned."""
    targets: np.ndarray
    """Each class's share; a row adds up to one."""
    leaked: np.ndarray
    """Whether a validation or test face copies a training face."""
    images: np.ndarray
    """Network inputs, N×size×size×channels bytes. N×0 before cropping."""

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def labels(self) -> np.ndarray:
        return np.asarray(self.targets.argmax(axis=1))

    def class_counts(self) -> dict[str, int]:
        counts = np.bincount(self.labels, minlength=len(self.classes))
        return dict(zip(self.classes.tolist(), counts.tolist(), strict=True))

    def take(self, rows: np.ndarray) -> FaceSet:
        return replace(self, **{name: getattr(self, name)[rows] for name in _COLUMNS})

    @staticmethod
    def join(parts: Sequence[FaceSet]) -> FaceSet:
        columns = {
            name: np.concatenate([getattr(part, name) for part in parts]) for name in _COLUMNS
        }
        return replace(parts[0], **columns)

    def save(self, path: Path) -> None:
        save_columns(path, FORMAT_VERSION, vars(self))

    @staticmethod
    def load(path: Path) -> FaceSet:
        return FaceSet(**load_columns(path, FORMAT_VERSION))


_COLUMNS = [field.name for field in fields(FaceSet) if field.name != "classes"]
