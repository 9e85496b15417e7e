"""The source pictures behind a face set."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from mien.faces.images import Pixels, load_picture
from mien.files import replacing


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
        stacks = [np.array(list(held.values()), np.uint8) for held in self._held.values()]
        with replacing(path) as scratch:
            np.savez(scratch, *stacks, index=np.bytes_(json.dumps(index)))

    @staticmethod
    def restore(path: Path, locations: Mapping[str, Path]) -> "SourcePictures":
        pictures = SourcePictures(locations)
        with np.load(path, allow_pickle=False) as stored:
            for number, (name, entry) in enumerate(json.loads(stored["index"].item()).items()):
                pictures._roots[name] = entry["root"]
                pictures._held[name] = dict(
                    zip(entry["held"], stored[f"arr_{number}"], strict=True)
                )
        return pictures
