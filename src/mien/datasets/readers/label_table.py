"""A CSV of picture paths and labels, with optional subject and split columns."""

from pathlib import Path

from mien.datasets.names import tidy
from mien.datasets.readers.listing import (
    LABEL_HEADINGS,
    SPLIT_HEADINGS,
    Listing,
    is_missing,
    table_entry,
)
from mien.datasets.tables import TABLE_SUFFIXES, Table

_COLUMNS = {
    "path": (
        "path",
        "filepath",
        "imagepath",
        "image",
        "file",
        "filename",
        "imagename",
        "photo",
        "picture",
    ),
    "label": LABEL_HEADINGS,
    "subject": ("subject", "subjectid", "person", "personid", "participant", "identity"),
    "split": SPLIT_HEADINGS,
}


def read(path: Path) -> Listing | None:
    if path.suffix.lower() not in TABLE_SUFFIXES:
        return None
    table = Table(path, _COLUMNS, required=["path", "label"])
    if not table.positions:
        return None
    entries = []
    for line, cells in table:
        entry = table_entry(cells["path"].replace("\\", "/"), line, cells["label"], cells)
        entry.subject = tidy(entry.subject).casefold()
        if not entry.id:
            entry.problem = "empty path"
        elif "subject" in cells and is_missing(entry.subject) and not entry.problem:
            entry.problem = "empty subject, so the person could land on both sides of a split"
        entries.append(entry)
    return Listing(path.parent, entries)
