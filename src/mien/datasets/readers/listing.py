"""What a reader finds in a source."""

import re
from dataclasses import dataclass
from pathlib import Path

from mien.datasets.names import split_name
from mien.faces.images import PICTURE_SUFFIXES, Pixels
from mien.files import walk_files

LABEL_HEADINGS = ("emotion", "expression", "label", "class", "category")
SPLIT_HEADINGS = ("split", "usage", "set", "subset", "partition")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")


@dataclass(slots=True)
class Entry:
    id: str
    """The picture's path from the listing's root, or its row number in a table of pixels."""
    shares: dict[str, float]
    """Each class, as spelt, and its share of the label."""
    subject: str = ""
    split: str = ""
    pixels: Pixels | None = None
    cropped: bool = False
    """Whether the picture is too small to be anything but a face."""
    line: int | None = None
    problem: str = ""
    """Why the entry cannot be used."""


@dataclass
class Listing:
    root: Path
    entries: list[Entry]
    cropped: bool = False
    """Whether the layout's pictures show just the face."""


def picture_files(folder: Path) -> list[Path]:
    """Relative paths of the pictures below a folder; none if it is a file."""
    files = walk_files(folder) if folder.is_dir() else []
    return [path.relative_to(folder) for path in files if path.suffix.lower() in PICTURE_SUFFIXES]


def is_missing(cell: str) -> bool:
    """Empty, or what spreadsheets and data frames write for a missing value."""
    return cell.casefold() in ("", "-", "?", "na", "n/a", "nan", "null") or bool(
        _SPREADSHEET_ERROR.fullmatch(cell)
    )


def table_entry(identifier: str, line: int, label: str, cells: dict[str, str]) -> Entry:
    entry = Entry(identifier, {label: 1.0}, subject=cells.get("subject", ""), line=line)
    if spelling := cells.get("split"):
        entry.split = split_name(spelling) or ""
        if not entry.split:
            entry.problem = f"the split {spelling!r} is not train, validation or test"
    if is_missing(label):
        entry.problem = "empty label"
    return entry
