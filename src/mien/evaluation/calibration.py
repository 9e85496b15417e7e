"""Making a confidence of 0.8 mean right four times in five."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

_BINS = 15


def fit_temperature(logits: np.ndarray, labels: np.ndarray) -> float:
    """The divisor of the logits that gives the labels their highest likelihood."""
    # One face's worth of doubt keeps a small, perfectly classified set from demanding certainty.
    doubt = 1 / (len(labels) + 1)

    def loss(log_temperature: float) -> float:
        scores = log_softmax(logits.astype(float) / np.exp(log_temperature), axis=1)
        return float(
            -(1 - doubt) * scores[np.arange(len(labels)), labels].mean() - doubt * scores.mean()
        )

    return round(float(np.exp(minimize_scalar(loss, bounds=(-3, 3), method="bounded").x)), 4)


def reliability(
    scores: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Count, mean confidence and accuracy in each occupied confidence bin."""
    confidence = scores.max(axis=1)
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    counts, sure, right = (
        np.bincount(bins, w) for w in (None, confidence, scores.argmax(axis=1) == labels)
    )
    used = counts > 0
    return counts[used], sure[used] / counts[used], right[used] / counts[used]


def calibration_error(scores: np.ndarray, labels: np.ndarray) -> float:
    counts, confidence, accuracy = reliability(scores, labels)
    return float(np.average(np.abs(confidence - accuracy), weights=counts))
