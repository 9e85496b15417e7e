"""FER2013's CSV forms, where each row holds a square grey picture as text."""

import math
import os
from collections import Counter
from pathlib import Path

import numpy as np

from mien.datasets.names import EXPRESSIONS, class_key
from mien.datasets.readers.listing import (
    LABEL_HEADINGS,
    SPLIT_HEADINGS,
    Entry,
    Listing,
    table_entry,
)
from mien.datasets.tables import TABLE_SUFFIXES, Table, whole_number
from mien.errors import MienError

COLUMNS = {"pixels": ("pixels",), "label": LABEL_HEADINGS, "split": SPLIT_HEADINGS}
_CLASSES = EXPRESSIONS[:7]


def read(path: Path) -> Listing | None:
    if path.suffix.lower() not in TABLE_SUFFIXES:
        return None
    table = Table(path, COLUMNS, required=["pixels"])
    if not table.positions:
        return None
    if "label" not in table.positions:
        raise MienError(f"{path.name} has no emotion column, so it cannot be trained or scored on.")

    entries = [_entry(row, line, cells) for row, (line, cells) in enumerate(table)]
    sizes = Counter(entry.pixels.size for entry in entries if entry.pixels is not None)
    squares = [
        size for size, _ in sizes.most_common() if size >= 64 and math.isqrt(size) ** 2 == size
    ]
    side = math.isqrt(squares[0]) if squares else 48
    for entry in entries:
        if entry.pixels is not None and entry.pixels.size == side * side:
            entry.pixels = entry.pixels.reshape(side, side)
        elif entry.pixels is not None:
            entry.problem = f"{entry.pixels.size} pixels instead of {side * side}"
    if (
        entries
        and entries[-1].pixels is not None
        and entries[-1].pixels.size < side * side
        and _ends_mid_line(path)
    ):
        raise MienError(
            f"{path.name} is cut short in line {entries[-1].line}. Download or copy it again."
        )
    return Listing(path.parent, entries, cropped=True)


def _ends_mid_line(path: Path) -> bool:
    with path.open("rb") as stream:
        stream.seek(-1, os.SEEK_END)
        return stream.read() not in b"\r\n"


def _entry(row: int, line: int, cells: dict[str, str]) -> Entry:
    label, code = cells["label"], whole_number(cells["label"])
    if code is not None and code < len(_CLASSES):
        label = _CLASSES[code]
    entry = table_entry(str(row), line, label, cells)
    if class_key(label) not in EXPRESSIONS and not entry.problem:
        entry.problem = f"the label {label} is not a code from 0 to 6, or an expression"
    try:
        values = np.fromstring(cells["pixels"].replace("\xa0", " "), np.int64, sep=" ")
    except ValueError:
        values = np.array([-1])
    if values.size and (values.min() < 0 or values.max() > 255):
        entry.problem = "the pixels are not whole numbers from 0 to 255"
    else:
        entry.pixels = values.astype(np.uint8)
    return entry
