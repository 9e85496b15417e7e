"""Charts. None of them shows a face."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from sklearn.metrics import confusion_matrix, roc_curve

from mien.evaluation.calibration import reliability
from mien.evaluation.predictions import Predictions
from mien.files import replacing

_STYLE: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # class and run names are the user's text
}


@contextmanager
def chart(
    path: Path, columns: int = 1, rows: int = 1, size: tuple[float, float] = (5.5, 4.5)
) -> Iterator[Any]:
    """Yield a flat array of axes, and save the figure afterwards."""
    with matplotlib.rc_context(_STYLE):
        figure = Figure((size[0] * columns, size[1] * rows), layout="constrained")
        yield figure.subplots(rows, columns, squeeze=False).ravel()
        with replacing(path) as scratch:
            figure.savefig(scratch, dpi=100)


def plot_confusion(path: Path, predictions: Predictions) -> None:
    classes = predictions.classes.tolist()
    places = range(len(classes))
    counts = confusion_matrix(predictions.labels, predictions.scores.argmax(axis=1), labels=places)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    with chart(path, columns=2, size=(6, 5.4)) as panels:
        for axes, values, title, style in zip(
            panels,
            (counts, shares),
            ("Faces", "Share of each true class"),
            ("d", ".0%"),
            strict=True,
        ):
            axes.imshow(values, cmap="Blues")
            axes.set(title=title, xlabel="predicted", ylabel="true")
            axes.set_xticks(places, classes, rotation=45, ha="right")
            axes.set_yticks(places, classes)
            for (row, column), value in np.ndenumerate(values) if len(classes) <= 16 else ():
                colour = "white" if value > values.max() / 2 else "black"
                axes.text(
                    column,
                    row,
                    format(value, style),
                    ha="center",
                    va="center",
                    color=colour,
                    size=9,
                )


def plot_confidence(path: Path, predictions: Predictions) -> None:
    with chart(path, columns=2) as (roc, calibration):
        for label in np.unique(predictions.labels):
            if (members := predictions.labels == label).all():
                continue
            false, true, _ = roc_curve(members, predictions.scores[:, label])
            roc.plot(
                false, true, label=f"{predictions.classes[label]} ({np.trapezoid(true, false):.3f})"
            )
            roc.legend(title="AUC", loc="lower right")
        roc.set(
            title="ROC, each class against the rest",
            xlabel="false positive rate",
            ylabel="true positive rate",
        )
        _, confidence, accuracy = reliability(predictions.scores, predictions.labels)
        calibration.plot([0, 1], [0, 1], ":", color="grey")
        calibration.plot(confidence, accuracy, "o-")
        calibration.set(title="Calibration", xlabel="confidence", ylabel="accuracy")


def plot_curves(path: Path, history: Sequence[Mapping[str, float]]) -> None:
    names = (
        "accuracy",
        "loss",
        "auc",
        "macro_precision",
        "macro_f1",
        "lambda" if "lambda" in history[0] else "rate",
    )
    with chart(path, columns=3, rows=2, size=(4, 3)) as panels:
        for axes, name in zip(panels, names, strict=True):
            for key in (f"train/{name}", f"validation/{name}", name):
                if points := [(row["epoch"], row[key]) for row in history if key in row]:
                    axes.plot(*zip(*points, strict=True), ".-", label=key.partition("/")[0])
            axes.set(title=name.replace("_", " "), xlabel="epoch")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        panels[0].legend()


def plot_bars(path: Path, series: Mapping[str, Mapping[str, float]], title: str) -> None:
    """One group of bars for each class, and one bar in it for each series."""
    classes = list(dict.fromkeys(name for values in series.values() for name in values))
    width = 0.8 / len(series)
    with chart(path, size=(10, 4)) as (axes,):
        for index, (name, values) in enumerate(series.items()):
            places = np.arange(len(classes)) - 0.4 + (index + 0.5) * width
            axes.bar(places, [values.get(each, 0) for each in classes], width, label=name)
        axes.set_xticks(range(len(classes)), classes, rotation=45 if len(classes) > 8 else 0)
        axes.set(title=title)
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
