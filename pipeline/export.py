"""Writes the ONNX file, and checks it against the network."""

from pathlib import Path

import mien
from mien.datasets.face_set import FaceSet
from mien.errors import exit_on_error
from mien.faces.crops import Preprocessing
from mien.files import read_json
from mien.project.workspace import home, load_params
from mien.settings import model_name
from mien.training.export import export
from mien.training.other_models import load_models
from mien.training.weights import Weights

with exit_on_error():
    params, run = load_params(), read_json(Path("data/train/run.json"))
    preprocessing = Preprocessing(**params["preprocess"])
    weights = Weights.load(Path("data/train/weights.safetensors"))
    parent = params["trainer"]["start_from"]
    options = dict(params["export"])
    options["ensemble"] = load_models(options["ensemble"], home(), weights.classes)
    info = export(
        weights.restore(params["model"]["network"], preprocessing.shape),
        FaceSet.load(Path("data/split/train.npz")),
        FaceSet.load(Path("data/split/validation.npz")),
        Path("data/export/model.onnx"),
        name=model_name(params),
        preprocessing=preprocessing,
        seen=weights.seen,
        origin={
            "mien": mien.__version__,
            "data": params["data"]["name"],
            "network": params["model"]["name"],
            "parent": parent and Path(parent).name,
            "teachers": [Path(name).name for name in params["trainer"]["teachers"]],
            "ensemble": [model.path.name for model in options["ensemble"]],
            "epochs": run["budget"]["epochs"],
            **run["origin"],
        },
        **options,
    )
    print(
        f"data/export/model.onnx: {info.parameters:,} parameters, {info.multiply_adds:,} multiply-adds"
    )
