"""Writing records as they come: as a table, JSON lines or CSV."""

import csv
import json
from collections.abc import Callable
from typing import Any, TextIO

from mien.files import as_cell

Write = Callable[[dict[str, Any]], object]


def printable(text: object) -> str:
    """A file name cannot move the cursor or start a new line."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in str(text))


def record_writer(form: str, stream: TextIO, classes: list[str]) -> Write:
    if form == "jsonl":
        return lambda record: stream.write(json.dumps(record, ensure_ascii=False) + "\n")
    return _csv(stream, classes) if form == "csv" else _table(stream, classes)


def _csv(stream: TextIO, classes: list[str]) -> Write:
    writer = csv.writer(stream, lineterminator="\n")
    before, after = (
        ["source", "frame", "time_s", "track"],
        ["label", "confidence", "model", "detector"],
    )
    writer.writerow(
        [*before, "x1", "y1", "x2", "y2", *after, *(f"score_{name}" for name in classes)]
    )

    def write(record: dict[str, Any]) -> None:
        scores = (record["scores"] or dict.fromkeys(classes)).values()
        cells = [
            *map(record.get, before),
            *(record["box"] or [None] * 4),
            *map(record.get, after),
            *scores,
        ]
        writer.writerow(map(as_cell, cells))

    return write


def _table(stream: TextIO, classes: list[str]) -> Write:
    row = f"{{:<{max(map(len, [*classes, 'uncertain']))}}}  {{:>10}}  {{:<19}}  {{:<14}}  {{}}\n"
    stream.write(row.format("label", "confidence", "box", "time, track", "source"))

    def write(record: dict[str, Any]) -> None:
        when = "" if record["time_s"] is None else f"{record['time_s']:.2f} s"
        when += "" if record["track"] is None else f", #{record['track']}"
        face = ["no face", "", ""]
        if record["box"]:
            face = [
                printable(record["label"]),
                f"{record['confidence']:.0%}",
                " ".join(map(str, record["box"])),
            ]
        stream.write(row.format(*face, when, printable(record["source"])))

    return write
