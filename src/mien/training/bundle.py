"""Puts the model that the pipeline has just made into the package. `make bundle` runs it."""

import shutil
from dataclasses import replace
from pathlib import Path

from mien.errors import MienError, exit_on_error
from mien.inference.locations import BUNDLED, BUNDLED_FOLDER, DEFAULT_MODEL
from mien.inference.model_file import ModelFile
from mien.training.weights import Weights


def bundle() -> None:
    model = ModelFile("data/export/model.onnx")
    name = model.info.name
    if name not in BUNDLED:
        raise MienError(f"{name} is not one of the bundled models.")
    BUNDLED_FOLDER.mkdir(exist_ok=True)
    shutil.copyfile(model.path, BUNDLED_FOLDER / f"{name}.onnx")
    if name == DEFAULT_MODEL:
        weights = Weights.load(Path("data/train/weights.safetensors"))
        # Half precision loses nothing that fine-tuning could use.
        halved = {
            key: value.half() if value.ndim > 1 else value for key, value in weights.tensors.items()
        }
        replace(weights, tensors=halved).save(BUNDLED_FOLDER / f"{name}.safetensors")


if __name__ == "__main__":
    with exit_on_error():
        bundle()
