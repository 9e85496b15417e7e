"""Choosing a detector by name."""

import logging
from functools import cache

from mien.errors import MienError
from mien.faces.detector import Detector
from mien.faces.viola_jones import ViolaJones
from mien.faces.yunet import YuNet, find_weights


@cache
def load_detector(name: str) -> Detector:
    """`yunet`, `viola-jones`, or `auto`: YuNet where it can be had."""
    if name == "viola-jones":
        return ViolaJones()
    if name == "yunet":
        return YuNet(find_weights(patient=True))
    if name != "auto":
        raise MienError(f"Unknown detector {name!r}. Choose auto, yunet or viola-jones.")
    try:
        return YuNet(find_weights(patient=False))
    except MienError as error:
        logging.getLogger("mien").warning(
            "Using the Viola-Jones detector, which is slower and misses turned faces. %s", error
        )
        return ViolaJones()
