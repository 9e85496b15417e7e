"""`<class>/*.jpg`, or `<split>/<class>/*.jpg`. Folders within a class folder name people."""

import re
from pathlib import Path

from mien.datasets.names import EXPRESSIONS, class_key, split_name, tidy
from mien.datasets.readers.listing import Entry, Listing, picture_files
from mien.errors import MienError

# Kaggle's folder copy of FER2013 merges both test sets, but its file names still tell them apart.
_FER2013_NAME = re.compile(r"(Training|PublicTest|PrivateTest)_\d+")


def read(path: Path) -> Listing | None:
    files = picture_files(path)
    if not any(len(file.parts) > 1 for file in files):
        return None
    entries = [_entry(file) for file in files]
    _refuse_person_first(path, entries)
    return Listing(path, entries, cropped=all(_FER2013_NAME.fullmatch(file.stem) for file in files))


def _entry(file: Path) -> Entry:
    folders = list(file.parts[:-1])
    split = split_name(folders[0]) if folders else None
    if split:
        folders.pop(0)
    if not folders:
        return Entry(file.as_posix(), {}, problem="not inside a class folder")
    if named := _FER2013_NAME.fullmatch(file.stem):
        split = split_name(named[1])
    subject = tidy(folders[1]).casefold() if len(folders) > 1 else ""
    return Entry(file.as_posix(), {folders[0]: 1.0}, subject, split or "")


def _refuse_person_first(path: Path, entries: list[Entry]) -> None:
    def expressions(names: set[str]) -> int:
        return len({class_key(name) for name in names} & set(EXPRESSIONS))

    inner = {entry.subject for entry in entries}
    if expressions(inner) > max(expressions({name for e in entries for name in e.shares}), 1):
        raise MienError(
            f"In {path.name}, expressions name the inner folders, but the outer ones would be the "
            "classes. Arrange the pictures as <class>/<person>/*, or list them in a CSV."
        )
