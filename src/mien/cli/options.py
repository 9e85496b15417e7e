"""Options that several commands share."""

from argparse import Namespace

from mien.inference.recognizer import Recognizer
from mien.inference.stream import SMOOTHING_S


def recognizer_for(options: Namespace) -> Recognizer:
    return Recognizer(
        options.model,
        detector=options.detector,
        min_confidence=options.min_confidence,
        min_face=options.min_face,
    )


def smoothing_for(options: Namespace) -> float:
    return SMOOTHING_S if options.smoothing is None else float(options.smoothing)
