"""Figures from scores and labels. Averages over classes take those that the labels contain."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score


def curve_figures(scores: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    present = np.unique(labels)
    predicted = scores.argmax(axis=1)
    precision, recall, f1, _ = precision_recall_fscore_support(
        labels, predicted, labels=present, average="macro", zero_division=0
    )
    figures = {
        "accuracy": np.mean(predicted == labels),
        "loss": -np.log(scores[np.arange(len(labels)), labels].clip(1e-12)).mean(),
        "macro_f1": f1,
        "macro_precision": precision,
        "macro_recall": recall,
    }
    if len(present) > 1:
        figures["auc"] = np.mean(
            [roc_auc_score(labels == label, scores[:, label]) for label in present]
        )
    return {name: float(value) for name, value in figures.items()}


def class_figures(scores: np.ndarray, labels: np.ndarray, classes: Sequence[str]) -> dict[str, Any]:
    present = np.unique(labels)
    columns = precision_recall_fscore_support(
        labels, scores.argmax(axis=1), labels=present, average=None, zero_division=0
    )
    return {
        classes[label]: {
            "precision": float(precision),
            "recall": float(recall),
            "f1": float(f1),
            "count": int(count),
        }
        for label, precision, recall, f1, count in zip(present, *columns, strict=True)
    }
