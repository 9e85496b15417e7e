"""One name for each class and split, however a data set spells it."""

import unicodedata
from collections.abc import Iterable

from mien.datasets.face_set import TEST, TRAIN, VALIDATION

_SPELLINGS = {
    "angry": ("anger",),
    "disgust": ("disgusted",),
    "fear": ("fearful", "afraid"),
    "happy": ("happiness",),
    "sad": ("sadness",),
    "surprise": ("surprised",),
    "neutral": (),
    "contempt": ("contemptuous",),
}
EXPRESSIONS = tuple(_SPELLINGS)
"""The first seven are in FER2013's order."""

_EXPRESSION_OF = {word: name for name, others in _SPELLINGS.items() for word in (name, *others)}
_SPLIT_OF = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "dev", "publictest"), VALIDATION),
    **dict.fromkeys(("test", "testing", "privatetest"), TEST),
}


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def class_key(spelling: str) -> str:
    """Equal for all spellings of one class."""
    folded = tidy(spelling).casefold()
    return _EXPRESSION_OF.get(folded, folded)


def class_names(spellings: Iterable[str]) -> dict[str, str]:
    """Each class's key and name, in label order. The user's own classes keep their first spelling."""
    names: dict[str, str] = {}
    for spelling in spellings:
        key = class_key(spelling)
        names.setdefault(key, key if key in EXPRESSIONS else tidy(spelling))
    own = sorted(names.keys() - set(EXPRESSIONS))
    return {key: names[key] for key in (*EXPRESSIONS, *own) if key in names}


def split_name(spelling: str) -> str | None:
    return _SPLIT_OF.get(
        "".join(filter(str.isalnum, unicodedata.normalize("NFKC", spelling).casefold()))
    )
