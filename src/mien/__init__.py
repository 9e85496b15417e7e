"""Facial expression recognition that you can reproduce, trust and use."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from mien.errors import MienError

if TYPE_CHECKING:
    from mien.inference.recognizer import Recognizer
    from mien.inference.results import Face, Prediction

__all__ = ["Face", "MienError", "Prediction", "Recognizer"]
__version__ = "0.1.0"

# These libraries call home unless they find the switch set when they are imported.
for _switch, _value in {
    "ORT_DISABLE_TELEMETRY": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "NO_ALBUMENTATIONS_UPDATE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "DVC_NO_ANALYTICS": "1",
}.items():
    os.environ.setdefault(_switch, _value)

_EXPORTS = {"Recognizer": "recognizer", "Face": "results", "Prediction": "results"}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `mien --help` and an idle `dvc repro` stay quick.
    if name in _EXPORTS:
        return getattr(import_module(f"mien.inference.{_EXPORTS[name]}"), name)
    raise AttributeError(f"module 'mien' has no attribute {name!r}")
