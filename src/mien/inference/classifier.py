"""From faces in a picture to labelled results."""

import os
from collections.abc import Sequence

import numpy as np

from mien.errors import MienError
from mien.faces.crops import network_input
from mien.faces.geometry import Box, Region
from mien.faces.images import Pixels
from mien.inference.model_file import ModelFile, Scores
from mien.inference.results import UNCERTAIN, Face


class Classifier:
    def __init__(self, model: str | os.PathLike[str], min_confidence: float = 0.0) -> None:
        if not 0 <= min_confidence <= 1:
            raise MienError(
                f"The minimum confidence lies between 0 and 1, not at {min_confidence}."
            )
        self.model = ModelFile(model)
        self.info = self.model.info
        self.min_confidence = min_confidence

    def inputs(self, pixels: Pixels, regions: Sequence[Region]) -> list[Pixels]:
        return [network_input(pixels, region, self.info.preprocessing) for region in regions]

    def scores(self, inputs: Sequence[Pixels]) -> Scores:
        return self.model.scores(np.array(inputs, np.uint8))

    def face(self, box: Box, scores: Scores, track: int | None = None) -> Face:
        values = scores.tolist()
        confidence = max(values)
        classes = self.info.classes
        label = (
            classes[values.index(confidence)] if confidence >= self.min_confidence else UNCERTAIN
        )
        return Face(box, label, confidence, dict(zip(classes, values, strict=True)), track)
