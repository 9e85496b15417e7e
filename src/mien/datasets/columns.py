"""Named arrays in one versioned file, with no pickles."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from mien.errors import MienError
from mien.files import replacing


def save_columns(path: Path, version: int, columns: Mapping[str, np.ndarray]) -> None:
    with replacing(path) as scratch:
        np.savez(scratch, allow_pickle=False, format=version, **columns)


def load_columns(path: Path, version: int) -> dict[str, np.ndarray]:
    with np.load(path, allow_pickle=False) as stored:
        columns = dict(stored)
    if (found := columns.pop("format")) != version:
        raise MienError(f"{path} has format {found}, which needs a newer mien.")
    return columns
