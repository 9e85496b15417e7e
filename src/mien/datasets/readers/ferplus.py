"""FER2013's pictures with the ten votes each that FER+ collected."""

from pathlib import Path

from mien.datasets.face_set import TRAIN
from mien.datasets.names import split_name
from mien.datasets.readers import pixel_table
from mien.datasets.readers.listing import Entry, Listing
from mien.datasets.tables import Table, whole_number
from mien.errors import MienError

_EXPRESSIONS = (
    "neutral",
    "happiness",
    "surprise",
    "sadness",
    "anger",
    "disgust",
    "fear",
    "contempt",
)
_CHOICES = (*_EXPRESSIONS, "unknown", "nf")


def read(path: Path) -> Listing | None:
    pictures, votes = path / "fer2013.csv", path / "fer2013new.csv"
    if not (pictures.is_file() and votes.is_file()):
        return None
    columns = {name: (name,) for name in (*_CHOICES, "usage")}
    table = Table(votes, columns, required=list(columns))
    listing = pixel_table.read(pictures)
    if listing is None or not table.positions:
        raise MienError("FER+ needs fer2013.csv and fer2013new.csv with their published headers.")

    # The two files share nothing but the order of their rows.
    rows = list(table)
    if [split_name(cells["usage"]) for _, cells in rows] != [
        entry.split for entry in listing.entries
    ]:
        raise MienError(
            "fer2013.csv and fer2013new.csv do not match row for row. Use the whole files."
        )
    for entry, (line, cells) in zip(listing.entries, rows, strict=True):
        counts = {
            name: count for name in _CHOICES if (count := whole_number(cells[name])) is not None
        }
        if len(counts) < len(_CHOICES):
            raise MienError(f"{votes.name}, line {line}: the votes are not whole numbers.")
        (_label_by_shares if entry.split == TRAIN else _label_by_majority)(entry, counts)
    return listing


def _label_by_shares(entry: Entry, votes: dict[str, int]) -> None:
    total = sum(votes[name] for name in _EXPRESSIONS)
    if 2 * total <= sum(votes.values()):
        entry.problem = "half the votes or more are for unknown or not a face"
    else:
        entry.shares = {name: votes[name] / total for name in _EXPRESSIONS if votes[name]}


def _label_by_majority(entry: Entry, votes: dict[str, int]) -> None:
    winner = max(votes, key=votes.__getitem__)
    counted = sum(count for count in votes.values() if count > 1)
    if winner in _EXPRESSIONS and 2 * votes[winner] > counted > 0:
        entry.shares = {winner: 1.0}
    else:
        entry.problem = "no expression has a majority of the votes"
