"""The report on a model file: figures, charts, and the faces that it got wrong."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mien.datasets.clean import Dropped, report_dropped
from mien.datasets.face_set import FaceSet
from mien.datasets.pictures import SourcePictures
from mien.evaluation.plots import plot_confidence, plot_confusion
from mien.evaluation.predictions import Predictions
from mien.evaluation.scoring import measure_speed, score
from mien.evaluation.sheets import write_sheet
from mien.files import write_csv, write_json
from mien.inference.model_file import ModelFile
from mien.machine import describe_machine

_MISTAKES_SHOWN = 48
_SUSPECT_CONFIDENCE = 0.9


def write_report(
    model: ModelFile,
    splits: Mapping[str, FaceSet],
    pictures: SourcePictures,
    folder: Path,
    left_out: Sequence[Dropped] = (),
    **extra: Any,
) -> dict[str, Any]:
    """Score every split. Charts, pictures and stored predictions are for the last one."""
    info = model.info
    metrics: dict[str, Any] = {}
    for name, split in splits.items():
        predictions, faces, dropped = score(model, split, pictures)
        metrics[name] = predictions.figures() | {"left_out": len(dropped)}
        print(headline(name, metrics[name]))
        if left_out := [*left_out, *dropped]:
            print(report_dropped(left_out, folder / "faces" / "left_out.csv"))
    metrics["model"] = {
        "name": info.name,
        "parameters": info.parameters,
        "multiply_adds": info.multiply_adds,
        "file_bytes": model.path.stat().st_size,
        "views": info.views,
        "quantised": info.quantised,
    }
    metrics["speed"] = measure_speed(model, faces.images) | {"hardware": describe_machine()}

    predictions.save(folder / "predictions.npz")
    plot_confusion(folder / "plots" / "confusion.png", predictions)
    plot_confidence(folder / "plots" / "confidence.png", predictions)
    _write_mistakes(folder / "faces", predictions, faces)
    write_json(folder / "metrics.json", _rounded(metrics | extra))
    return metrics


def headline(name: str, figures: Mapping[str, Any]) -> str:
    text = (
        f"{name}: {figures['accuracy']:.2%} of {figures['count']:,} faces "
        f"(95% interval {figures['accuracy_low']:.1%} to {figures['accuracy_high']:.1%})"
    )
    leaked = figures["count"] - figures["leak_free_count"]
    if not figures["leak_free_count"]:
        return (
            f"{text}. All are leaked: the model was trained on them, so this figure means nothing"
        )
    return text + (
        f"; {figures['leak_free_accuracy']:.2%} without the {leaked:,} leaked from training"
        if leaked
        else ""
    )


def _write_mistakes(folder: Path, predictions: Predictions, faces: FaceSet) -> None:
    confidence = predictions.scores.max(axis=1)
    wrong = np.flatnonzero(~predictions.correct)
    wrong = wrong[np.argsort(-confidence[wrong], kind="stable")]
    given = predictions.classes[predictions.labels]
    answer = predictions.classes[predictions.scores.argmax(axis=1)]
    shown = wrong[:_MISTAKES_SHOWN]
    captions = [f"label: {given[row]}\n{answer[row]} {confidence[row]:.0%}" for row in shown]
    write_sheet(folder / "mistakes.png", faces.images[shown], captions)
    columns = ["source", "id", "label", "predicted", "confidence"]
    suspects = [
        (
            faces.sources[row],
            faces.ids[row],
            given[row],
            answer[row],
            round(float(confidence[row]), 4),
        )
        for row in wrong[confidence[wrong] >= _SUSPECT_CONFIDENCE]
    ]
    write_csv(
        folder / "likely_wrong_labels.csv",
        [dict(zip(columns, row, strict=True)) for row in suspects],
        columns,
    )


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _rounded(item) for name, item in value.items()}
    return round(value, 6) if isinstance(value, float) else value
