"""Telling which layout a file or folder has."""

from pathlib import Path

from mien.datasets.face_set import SPLITS
from mien.datasets.names import split_name
from mien.datasets.readers import (
    ckplus,
    class_folders,
    coded_names,
    ferplus,
    label_table,
    pixel_table,
    rafdb,
)
from mien.datasets.readers.listing import Listing
from mien.datasets.tables import TABLE_SUFFIXES, Table
from mien.errors import MienError
from mien.files import is_litter

_WHOLE_FER2013 = ("fer2013.csv", "icml_face_data.csv")


def read_any(path: Path) -> Listing:
    listing = _read_table(path) if path.is_file() else _read_folder(path)
    if listing is None or not listing.entries:
        raise MienError(
            f"No labelled faces were found in {path.name}. Give class folders, a CSV with a path "
            "column and a label column, a FER2013 CSV, or CK+, JAFFE, KDEF or RAF-DB."
        )
    return listing


def _read_table(path: Path) -> Listing | None:
    return pixel_table.read(path) or label_table.read(path)


def _read_folder(folder: Path) -> Listing | None:
    children = sorted(child for child in folder.iterdir() if not is_litter(child.name))
    tables = [child for child in children if child.suffix.lower() in TABLE_SUFFIXES]
    listing = ferplus.read(folder) or _read_tables(tables)
    if listing:
        return listing
    # Archives usually wrap everything in one folder. A lone class or split folder is not a wrapper.
    inner = [child for child in children if child.is_dir()]
    if len(inner) == 1 and not split_name(inner[0].name) and _is_wrapper(inner[0]):
        return _read_folder(inner[0])
    return (
        ckplus.read(folder)
        or rafdb.read(folder)
        or coded_names.read(folder)
        or class_folders.read(folder)
    )


def _is_wrapper(folder: Path) -> bool:
    return any(
        not is_litter(child.name) and (child.is_dir() or child.suffix.lower() in TABLE_SUFFIXES)
        for child in folder.iterdir()
    )


def _read_tables(tables: list[Path]) -> Listing | None:
    if whole := [table for table in tables if table.name.lower() in _WHOLE_FER2013]:
        return _read_table(whole[0])
    found = {
        table: read
        for table in tables
        if not _is_unlabelled(table) and (read := _read_table(table))
    }
    if len(found) <= 1:
        return next(iter(found.values()), None)
    splits = {table: split_name(table.stem) or "" for table in found}
    if not set(splits.values()) <= set(SPLITS):
        names = ", ".join(table.name for table in found)
        raise MienError(f"Several tables hold labels ({names}). Name the one to use.")
    for table, listing in found.items():
        for entry in listing.entries:
            entry.split = entry.split or splits[table]
            if entry.pixels is not None:
                entry.id = f"{table.stem}:{entry.id}"
    first = next(iter(found.values()))
    return Listing(
        first.root, [entry for each in found.values() for entry in each.entries], first.cropped
    )


def _is_unlabelled(table: Path) -> bool:
    """Like Kaggle's `test.csv`, which comes beside `train.csv`."""
    return list(Table(table, pixel_table.COLUMNS, ["pixels"]).positions) == ["pixels"]
