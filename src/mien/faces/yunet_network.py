"""YuNet's network in ONNX Runtime, which runs it three times as fast as OpenCV does."""

import cv2
import numpy as np

from mien.faces.images import Pixels, to_bgr
from mien.runtime import open_session

_STRIDES = (8, 16, 32)
_OVERLAP = 0.3
# The published file declares a 640×640 input, though its layers take any multiple of 32. These are
# the two dimensions as protobuf stores them, and named ones of the same length.
_FIXED_SIZE = b"\x0a\x03\x08\x80\x05" * 2
_ANY_SIZE = b"\x0a\x03\x12\x01h\x0a\x03\x12\x01w"


class YuNetNetwork:
    def __init__(self, weights: bytes) -> None:
        self._session = open_session(weights.replace(_FIXED_SIZE, _ANY_SIZE))

    def __call__(self, pixels: Pixels, least_score: float) -> np.ndarray:
        """A row for each face, the surest first: x, y, width, height, five landmarks' x and y, score."""
        height, width = pixels.shape[:2]
        batch = np.zeros((1, 3, -(-height // 32) * 32, -(-width // 32) * 32), np.float32)
        batch[0, :, :height, :width] = to_bgr(pixels).transpose(2, 0, 1)
        outputs = self._session.run(None, {"input": batch})
        found = []
        for level, stride in enumerate(_STRIDES):
            kind, presence, boxes, landmarks = (output[0] for output in outputs[level::3])
            squared_scores = (kind * presence).ravel()
            if not (cells := np.flatnonzero(squared_scores >= least_score**2)).size:
                continue
            origins = np.column_stack(np.divmod(cells, batch.shape[3] // stride)[::-1])
            sizes = np.exp(boxes[cells, 2:])
            places = np.hstack(
                [
                    origins + boxes[cells, :2] - sizes / 2,
                    sizes,
                    np.tile(origins, 5) + landmarks[cells],
                ]
            )
            found.append(np.column_stack([stride * places, np.sqrt(squared_scores[cells])]))
        if not found:
            return np.empty((0, 15))
        rows = np.concatenate(found)
        return rows[list(cv2.dnn.NMSBoxes(rows[:, :4].tolist(), rows[:, 14].tolist(), 0, _OVERLAP))]
