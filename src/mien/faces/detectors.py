"""Choosing a detector by name."""

import logging
import threading
from functools import cache

from mien.errors import MienError
from mien.faces.detector import Detector
from mien.faces.viola_jones import ViolaJones
from mien.faces.yunet import YuNet, find_weights

DETECTORS = ("auto", "yunet", "viola-jones")
_loading = threading.Lock()


def load_detector(name: str) -> Detector:
    """`yunet`, `viola-jones`, or `auto`: YuNet where it can be had."""
    with _loading:  # one download and one warning, however many threads ask
        return _load(name)


@cache
def _load(name: str) -> Detector:
    if name == "viola-jones":
        return ViolaJones()
    if name == "yunet":
        return YuNet(find_weights(patient=True))
    try:
        return YuNet(find_weights(patient=False))
    except MienError as error:
        logging.getLogger("mien").warning(
            "Using the Viola-Jones detector, which is slower and misses turned faces. %s", error
        )
        return ViolaJones()
