"""A model's record of the faces that it was trained on: 128 bits each, enough to know a copy."""

import base64

import cv2
import numpy as np

from mien.faces.images import resize, to_grey

_BITS = 128
_MOST_DIFFERING = 12  # unrelated faces differ in about half of the bits


def record_seen(images: np.ndarray, inherited: str = "") -> str:
    signatures = np.concatenate([np.packbits(_signs(images), axis=1), _unpack(inherited)])
    return base64.b64encode(np.unique(signatures, axis=0).tobytes()).decode()


def was_seen(images: np.ndarray, seen: str) -> np.ndarray:
    """Which network inputs, as they are or mirrored, copy a face on the record."""
    known = np.unpackbits(_unpack(seen), axis=1).astype(np.float32) * 2 - 1
    found = np.zeros(len(images), bool)
    for view in (images, images[:, :, ::-1]):
        signs = _signs(view).astype(np.float32) * 2 - 1
        for start in range(0, len(images), 256):
            agreement = (signs[start : start + 256] @ known.T).max(axis=1, initial=-_BITS)
            found[start : start + 256] |= agreement >= _BITS - 2 * _MOST_DIFFERING
    return found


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
