"""The source pictures behind a face set."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from mien.datasets.columns import load_columns, save_columns
from mien.faces.images import Pixels, load_picture

FORMAT_VERSION = 1


class SourcePictures:
    """Pixels that came from tables are held; photos stay in their files."""

    def __init__(self, locations: Mapping[str, Path]) -> None:
        self._locations = locations
        self._roots: dict[str, str] = {}
        self._held: dict[str, dict[str, Pixels]] = {}

    def add(self, source: str, root: Path, held: dict[str, Pixels]) -> None:
        self._roots[source] = Path(os.path.relpath(root, self._folder(source))).as_posix()
        self._held[source] = held

    def load(self, source: str, identifier: str) -> Pixels:
        if identifier in self._held[source]:
            return self._held[source][identifier]
        return load_picture(self._folder(source) / self._roots[source] / identifier)

    def _folder(self, source: str) -> Path:
        location = self._locations[source]
        return location.parent if location.is_file() else location

    def save(self, path: Path) -> None:
        index = {
            name: {"root": root, "held": list(self._held[name])}
            for name, root in self._roots.items()
        }
        stacks = {
            f"pixels_{number}": np.array(list(held.values()), np.uint8)
            for number, held in enumerate(self._held.values())
        }
        save_columns(
            path, FORMAT_VERSION, {"index": np.array(json.dumps(index).encode()), **stacks}
        )

    @staticmethod
    def restore(path: Path, locations: Mapping[str, Path]) -> SourcePictures:
        pictures = SourcePictures(locations)
        stored = load_columns(path, FORMAT_VERSION)
        for number, (name, entry) in enumerate(json.loads(stored["index"].item()).items()):
            pictures._roots[name] = entry["root"]
            pictures._held[name] = dict(zip(entry["held"], stored[f"pixels_{number}"], strict=True))
        return pictures
