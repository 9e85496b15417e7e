"""A model's record of the faces that it was trained on: 128 bits each, enough to know a copy."""

import base64
from itertools import product

import cv2
import numpy as np

from mien.faces.images import resize, to_grey

_BITS = 128
_MOST_DIFFERING = 12  # unrelated faces differ in about half of the bits
_WORDS = 8
_FLIPS = (0, *(1 << bit for bit in range(16)))
_BLOCK = 1024  # bounds the memory when many faces share a word


def record_seen(images: np.ndarray, *inherited: str) -> str:
    return join_records(_pack(np.packbits(_signs(images), axis=1)), *inherited)


def join_records(*records: str) -> str:
    return _pack(np.unique(np.concatenate(list(map(_unpack, records))), axis=0))


def was_seen(images: np.ndarray, seen: str) -> np.ndarray:
    """Which network inputs, as they are or mirrored, copy a face on the record."""
    known = np.unpackbits(_unpack(seen), axis=1)
    views = np.concatenate([_signs(images), _signs(images[:, :, ::-1])])
    return np.asarray(has_neighbour(views, known).reshape(2, -1).any(axis=0))


def has_neighbour(wanted: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Which rows of bits nearly equal a known row, without comparing every pair.

    Cut into eight words, two such rows differ by at most one bit in some word.
    """
    wanted, known = _words(wanted), _words(known)
    found = np.zeros(len(wanted), bool)
    for word in range(_WORDS):
        by_word = known[np.argsort(known[:, word])]
        edges = np.searchsorted(by_word[:, word], np.arange(2**16 + 1))
        for flip, start in product(_FLIPS, range(0, len(wanted), _BLOCK)):
            rows = start + np.flatnonzero(~found[start : start + _BLOCK])
            keys = wanted[rows, word].astype(int) ^ flip
            counts = edges[keys + 1] - edges[keys]
            partners = np.arange(counts.sum()) + np.repeat(
                edges[keys + 1] - counts.cumsum(), counts
            )
            rows = np.repeat(rows, counts)
            differing = np.bitwise_count((wanted[rows] ^ by_word[partners]).view(np.uint64))
            found[rows[differing[:, 0] + differing[:, 1] <= _MOST_DIFFERING]] = True
    return found


def _words(bits: np.ndarray) -> np.ndarray:
    # Interleaved, because the lowest frequencies are alike in all faces.
    spread = bits.reshape(-1, _BITS // _WORDS, _WORDS).mT.reshape(-1, _BITS)
    return np.packbits(spread, axis=1).view(np.uint16)


def _pack(signatures: np.ndarray) -> str:
    return base64.b64encode(signatures.tobytes()).decode()


def _unpack(seen: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(seen), np.uint8).reshape(-1, _BITS // 8)


def _signs(images: np.ndarray) -> np.ndarray:
    """The signs of the lowest spatial frequencies, which outlast rescaling, JPEG and contrast."""
    thumbnails = (
        resize(to_grey(np.ascontiguousarray(image.squeeze())), 24, 24) for image in images
    )
    spectra = [
        cv2.dct(thumbnail.astype(np.float32))[:11, :12].ravel()[1 : _BITS + 1]
        for thumbnail in thumbnails
    ]
    return np.array(spectra).reshape(-1, _BITS) > 0
