"""What the recognizer returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from mien.faces.geometry import Box

UNCERTAIN = "uncertain"


@dataclass(frozen=True, slots=True)
class Face:
    box: Box
    label: str
    """The likeliest class, or `uncertain` below the recognizer's `min_confidence`."""
    confidence: float
    scores: dict[str, float]
    track: int | None = None
    """In video, the same number for as long as this person is followed."""


@dataclass(frozen=True, slots=True)
class Prediction:
    """The faces in one picture or frame. It can be indexed and iterated like a list of them."""

    faces: tuple[Face, ...]
    width: int
    height: int
    model: str
    detector: str
    """`none` where the caller gave boxes or ready crops."""
    frame: int | None = None
    time_s: float | None = None

    def __iter__(self) -> Iterator[Face]:
        return iter(self.faces)

    def __len__(self) -> int:
        return len(self.faces)

    def __getitem__(self, index: int) -> Face:
        return self.faces[index]

    def records(self, source: str | None = None) -> list[dict[str, Any]]:
        """One JSON-ready record per face, or a single one with nulls if there is no face."""
        return [
            {
                "source": source,
                "frame": self.frame,
                "time_s": None if self.time_s is None else round(self.time_s, 4),
                "track": face and face.track,
                "box": face and [round(edge) for edge in face.box],
                "label": face and face.label,
                "confidence": face and round(face.confidence, 4),
                "scores": face and {name: round(score, 4) for name, score in face.scores.items()},
                "model": self.model,
                "detector": self.detector,
            }
            for face in self.faces or (None,)
        ]
