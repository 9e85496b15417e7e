"""RAF-DB's basic set: `EmoLabel/list_patition_label.txt` and `Image/aligned/`."""

from pathlib import Path

from mien.datasets.names import split_name
from mien.datasets.readers.listing import Entry, Listing

_CODES = dict(
    zip("1234567", ("surprise", "fear", "disgust", "happy", "sad", "angry", "neutral"), strict=True)
)


def read(path: Path) -> Listing | None:
    # The shortest path is the basic set's: "compound" has a list of the same name.
    lists = sorted(
        path.glob("**/EmoLabel/list_patition_label.txt"), key=lambda file: len(str(file))
    )
    if not lists:
        return None
    aligned = (lists[0].parent.parent / "Image" / "aligned").relative_to(path)
    entries = []
    for line, text in enumerate(lists[0].read_text("utf-8-sig", "replace").splitlines(), start=1):
        if not (words := text.split()):
            continue
        stem = Path(words[0]).stem
        split = split_name(stem.partition("_")[0]) or ""
        entry = Entry((aligned / f"{stem}_aligned.jpg").as_posix(), {}, split=split, line=line)
        if len(words) == 2 and words[1] in _CODES:
            entry.shares = {_CODES[words[1]]: 1.0}
        else:
            entry.problem = "not a file name followed by a code from 1 to 7"
        entries.append(entry)
    return Listing(path, entries, cropped=True)
