"""A model's answers for a set of labelled faces, and the figures that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from mien.datasets.columns import load_columns, save_columns
from mien.evaluation.calibration import calibration_error
from mien.evaluation.intervals import accuracy_interval
from mien.evaluation.metrics import class_figures, curve_figures
from mien.files import digest_of

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Predictions:
    """Holds no pixels, file names or people's names, so that it can be shared."""

    classes: np.ndarray
    digests: np.ndarray
    sources: np.ndarray
    people: np.ndarray
    """A hash for each known person, else empty."""
    labels: np.ndarray
    leaked: np.ndarray
    scores: np.ndarray

    @property
    def correct(self) -> np.ndarray:
        return np.asarray(self.scores.argmax(axis=1) == self.labels)

    @property
    def test_set(self) -> str:
        """Equal for predictions on the same pictures, in the same order, with the same labels."""
        return digest_of(self.digests.astype(str).tolist(), self.classes[self.labels].tolist())

    def figures(self) -> dict[str, Any]:
        figures = self._accuracy(np.ones(len(self.labels), bool)) | self._accuracy(
            ~self.leaked, "leak_free_"
        )
        figures |= curve_figures(self.scores, self.labels)
        figures["calibration_error"] = calibration_error(self.scores, self.labels)
        figures["classes"] = class_figures(self.scores, self.labels, self.classes.tolist())
        if len(names := np.unique(self.sources).tolist()) > 1:
            figures["sources"] = {name: self._accuracy(self.sources == name) for name in names}
        return figures

    def _accuracy(self, rows: np.ndarray, prefix: str = "") -> dict[str, Any]:
        correct = self.correct[rows]
        figures: dict[str, Any] = {"count": len(correct)}
        if len(correct):
            low, high = accuracy_interval(correct, self.people[rows])
            figures |= {
                "accuracy": float(correct.mean()),
                "accuracy_low": low,
                "accuracy_high": high,
            }
        return {prefix + name: value for name, value in figures.items()}

    @staticmethod
    def join(parts: Sequence[Predictions]) -> Predictions:
        """The folds of a cross-validation as one set."""
        rows = [field.name for field in fields(Predictions) if field.name != "classes"]
        return replace(
            parts[0],
            **{name: np.concatenate([getattr(part, name) for part in parts]) for name in rows},
        )

    def save(self, path: Path) -> None:
        save_columns(path, FORMAT_VERSION, vars(self))

    @staticmethod
    def load(path: Path) -> Predictions:
        return Predictions(**load_columns(path, FORMAT_VERSION))
