"""Reading sources into one face set, without their blank and broken rows."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from functools import partial
from pathlib import Path

import numpy as np

from mien.datasets.face_set import TEST, VALIDATION, FaceSet
from mien.datasets.names import class_key, class_names
from mien.datasets.pictures import SourcePictures
from mien.datasets.readers.layouts import read_any
from mien.datasets.readers.listing import Entry
from mien.datasets.sources import Source
from mien.errors import MienError
from mien.faces.images import PictureError, load_picture
from mien.files import write_csv
from mien.parallel import map_in_threads
from mien.progress import progress_bar

LARGEST_ASSUMED_CROP = 128


@dataclass(frozen=True)
class Dropped:
    source: str
    id: str
    line: int | None
    split: str
    reason: str


def report_dropped(dropped: Sequence[Dropped], path: Path) -> str:
    """List the rows in a CSV file, and return their count by reason."""
    write_csv(path, [asdict(row) for row in dropped], [field.name for field in fields(Dropped)])
    return f"{len(dropped):,} left out" + (
        f", listed in {path}:{_count_reasons(dropped)}" if dropped else ""
    )


def _count_reasons(dropped: Sequence[Dropped]) -> str:
    reasons = Counter(row.reason for row in dropped).most_common()
    lines = [f"\n  {count:>6,}  {reason}" for reason, count in reasons[:8]]
    return "".join(lines) + ("\n          …" if reasons[8:] else "")


def clean(
    sources: Sequence[Source], locations: Mapping[str, Path]
) -> tuple[FaceSet, SourcePictures, list[Dropped]]:
    pictures = SourcePictures(locations)
    kept: list[tuple[str, bool, Entry, str]] = []
    dropped = []
    for source in sources:
        listing = read_any(locations[source.name])
        _rename(listing.entries, source.rename)
        has_files = any(entry.pixels is None and not entry.problem for entry in listing.entries)
        digests = (map_in_threads if has_files else map)(
            partial(_inspect, listing.root), listing.entries
        )
        held = {}
        progress = progress_bar(digests, f"Checking {source.name}", len(listing.entries), delay=2)
        for digest, entry in zip(progress, listing.entries, strict=True):
            if entry.problem:
                dropped.append(
                    Dropped(source.name, entry.id, entry.line, entry.split, entry.problem)
                )
                continue
            cropped = listing.cropped or entry.cropped if source.cropped is None else source.cropped
            kept.append((source.name, cropped, entry, digest))
            if entry.pixels is not None:
                held[entry.id] = entry.pixels
        pictures.add(source.name, listing.root, held)
    if not kept:
        raise MienError(f"No usable picture was found:{_count_reasons(dropped)}")
    return _face_set(*zip(*kept, strict=True)), pictures, dropped


def _rename(entries: list[Entry], rename: Mapping[str, str | None]) -> None:
    new_names = {class_key(str(old)): new for old, new in rename.items()}
    for entry in entries if new_names else ():
        shares: dict[str, float] = {}
        for name, share in entry.shares.items():
            if (new := new_names.get(class_key(name), name)) is not None:
                shares[str(new)] = shares.get(str(new), 0) + share
        if sum(shares.values()) <= 0.5 and not entry.problem:
            entry.problem = "its class is left out by `rename`"
        entry.shares = shares


def _inspect(root: Path, entry: Entry) -> str:
    """The digest of an entry's pixels. A fault is noted on the entry."""
    if entry.problem:
        return ""
    try:
        pixels = load_picture(root / entry.id) if entry.pixels is None else entry.pixels
    except PictureError as error:
        entry.problem = error.args[0]
        return ""
    entry.cropped = max(pixels.shape[:2]) <= LARGEST_ASSUMED_CROP
    # Validation and test stay whole, so that figures compare with published ones.
    corner = pixels[0, 0]
    blank = (pixels[::8, ::8] == corner).all() and (pixels == corner).all()
    if blank and entry.split not in (VALIDATION, TEST):
        entry.problem = "blank: one flat colour"
    return hashlib.sha256(pixels.data).hexdigest()[:16]


def _face_set(
    sources: Sequence[str],
    cropped: Sequence[bool],
    entries: Sequence[Entry],
    digests: Sequence[str],
) -> FaceSet:
    spellings = list(dict.fromkeys(name for entry in entries for name in entry.shares))
    names = class_names(spellings)
    column = {spelling: list(names).index(class_key(spelling)) for spelling in spellings}
    targets = np.zeros((len(entries), len(names)), np.float32)
    for row, entry in enumerate(entries):
        for spelling, share in entry.shares.items():
            targets[row, column[spelling]] += share
    return FaceSet(
        classes=np.array(list(names.values())),
        sources=np.array(sources),
        ids=np.array([entry.id for entry in entries]),
        digests=np.array(digests, "S16"),
        cropped=np.array(cropped),
        subjects=np.array([entry.subject for entry in entries]),
        splits=np.array([entry.split for entry in entries], "U10"),
        targets=targets / targets.sum(axis=1, keepdims=True),
        leaked=np.zeros(len(entries), bool),
        images=np.empty((len(entries), 0), np.uint8),
    )
