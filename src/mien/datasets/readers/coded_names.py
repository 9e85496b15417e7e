"""JAFFE (`KA.AN1.39.tiff`) and KDEF (`AF01ANS.JPG`), whose file names hold person and expression."""

import re
from pathlib import Path

from mien.datasets.readers.listing import Entry, Listing, picture_files

_CODES = {"AN": "angry", "DI": "disgust", "FE": "fear", "AF": "fear", "HA": "happy"}
_CODES |= {"NE": "neutral", "SA": "sad", "SU": "surprise"}
_CODE = f"(?P<code>{'|'.join(_CODES)})"
_PATTERNS = {
    "JAFFE": re.compile(rf"(?P<subject>[A-Z]{{2}})\.{_CODE}\d\.\d+"),
    # The first letter is the session, and both sessions show the same people.
    "KDEF": re.compile(rf"[AB](?P<subject>[FM]\d\d){_CODE}(S|HL|HR|FL|FR)"),
}


def read(path: Path) -> Listing | None:
    files = picture_files(path)
    for name, pattern in _PATTERNS.items():
        matches = [pattern.fullmatch(file.stem.upper()) for file in files]
        if 2 * sum(map(bool, matches)) > len(files):
            entries = [
                Entry(file.as_posix(), {_CODES[match["code"]]: 1.0}, match["subject"])
                if match
                else Entry(file.as_posix(), {}, problem=f"not named as {name} names its pictures")
                for file, match in zip(files, matches, strict=True)
            ]
            return Listing(path, entries)
    return None
