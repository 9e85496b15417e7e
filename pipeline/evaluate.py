"""Scores the exported file, starting from the source pictures."""

from pathlib import Path

from mien.datasets.face_set import TEST, VALIDATION, FaceSet
from mien.datasets.pictures import SourcePictures
from mien.errors import exit_on_error
from mien.evaluation.plots import plot_bars, plot_curves
from mien.evaluation.report import write_report
from mien.files import read_json
from mien.inference.model_file import ModelFile
from mien.project.workspace import load_params, source_locations

with exit_on_error():
    params, run = load_params(), read_json(Path("data/train/run.json"))
    names = [VALIDATION, TEST] if params["evaluate"]["test"] else [VALIDATION]
    write_report(
        ModelFile("data/export/model.onnx"),
        {name: FaceSet.load(Path(f"data/split/{name}.npz")) for name in names},
        SourcePictures.restore(Path("data/clean/pictures.npz"), source_locations(params)),
        Path("reports"),
        data=params["data"]["name"],
        training=run["budget"],
    )
    plot_curves(Path("reports/plots/curves.png"), run["history"])
    counts = read_json(Path("data/split/counts.json"))
    counts["train, balanced"] = read_json(Path("data/balance/counts.json"))
    plot_bars(Path("reports/plots/classes.png"), counts, "Faces in each class")
