"""Completes this experiment's MLflow run. It comes last, so a dead server loses no work."""

from pathlib import Path

from mien.errors import exit_on_error
from mien.files import read_json
from mien.project.fingerprints import experiment_key, stored_fingerprints
from mien.project.workspace import home, load_params, resume_file
from mien.runs.recording import Recorder
from mien.runs.store import Store

with exit_on_error():
    params, run = load_params(), read_json(Path("data/train/run.json"))
    shareable = [
        "params.yaml",
        "reports/metrics.json",
        "reports/predictions.npz",
        "data/train/run.json",
    ]
    model = ["data/export/model.onnx", "data/train/weights.safetensors"]
    # Only now is it certain that DVC holds the trained weights.
    resume_file(run["origin"]["training"]).unlink(missing_ok=True)
    name = Recorder(Store(home()), params, run["origin"]).finish(
        experiment_key(params, stored_fingerprints()),
        run["history"],
        read_json(Path("reports/metrics.json")),
        files={
            **dict.fromkeys(map(Path, shareable)),
            **dict.fromkeys(map(Path, model), "model"),
            **dict.fromkeys(Path("reports/plots").iterdir(), "plots"),
        },
        faces=[*Path("reports/faces").iterdir(), Path("data/crop/contact_sheet.png")],
    )
    print(f"Recorded in MLflow as “{name}”.")
