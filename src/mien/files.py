"""Writing, hashing and listing files."""

import csv
import hashlib
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_LITTER = {"thumbs.db", "desktop.ini", "__macosx", "__pycache__"}


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{uuid.uuid4().hex[:8]}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=2, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def file_digest(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, lambda: hashlib.new(algorithm, usedforsecurity=False))
    return digest.hexdigest()


def digest_of(*parts: Any) -> str:
    """A short, stable hash of JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def is_litter(name: str) -> bool:
    """Whether a file or folder is one that systems leave behind, or is hidden."""
    return name.startswith(".") or name.lower() in _LITTER


def walk_files(folder: Path) -> Iterator[Path]:
    """Every file below a folder, in a fixed order. Links are followed, loops are not."""

    def walk(current: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
        real = current.resolve()
        if real in ancestors:
            return
        for entry in sorted(os.scandir(current), key=lambda entry: entry.name):
            if is_litter(entry.name):
                continue
            if entry.is_dir():
                yield from walk(current / entry.name, ancestors | {real})
            else:
                yield current / entry.name

    return walk(folder, frozenset())


def as_cell(value: object) -> object:
    """Keep text from being run as a formula when a CSV is opened in a spreadsheet."""
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return "'" + value
    return value


def write_csv(path: Path, rows: list[dict[str, Any]], columns: list[str] | None = None) -> None:
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream,
    ):
        writer = csv.writer(stream)
        columns = columns or list(dict.fromkeys(name for row in rows for name in row))
        writer.writerow(map(as_cell, columns))
        writer.writerows([as_cell(row.get(name)) for name in columns] for row in rows)
