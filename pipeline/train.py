"""Trains, resuming if the same settings, data and code were interrupted before."""

import os
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock
from pytorch_lightning.loggers import TensorBoardLogger

from mien.datasets.face_set import FaceSet
from mien.datasets.signatures import record_seen
from mien.errors import exit_on_error
from mien.faces.crops import Preprocessing
from mien.files import digest_of, file_digest, write_csv, write_json
from mien.inference.locations import locate_weights
from mien.project.workspace import current_commit, home, load_params, resume_file
from mien.runs.recording import Recorder
from mien.runs.store import Store
from mien.settings import model_name
from mien.training.distributed import is_first_process
from mien.training.fit import SECTIONS, fit
from mien.training.teachers import load_teachers
from mien.training.weights import Weights

with exit_on_error(), ExitStack() as stack:
    params = load_params()
    inputs = [Path("data/balance/train.npz"), Path("data/split/validation.npz")]
    data = digest_of([file_digest(path) for path in inputs])
    key = digest_of(
        [params[name] for name in SECTIONS], data, Path("data/fingerprints/train").read_text()
    )
    origin = {"commit": current_commit(), "data_hash": data, "training": key}
    checkpoint = resume_file(key)
    start_from = params["trainer"]["start_from"]
    parent = Weights.load(locate_weights(start_from, home())) if start_from else None
    train, validation = map(FaceSet.load, inputs)
    teachers = load_teachers(params["trainer"]["teachers"], home(), train.classes.tolist())

    recorder = Recorder(Store(home()), params, origin)
    if is_first_process():
        stack.enter_context(FileLock(checkpoint.with_suffix(".lock")))
        stack.enter_context(recorder.training())
    board = (
        TensorBoardLogger(home() / "tensorboard", model_name(params), key)
        if params["trainer"]["tensorboard"]
        else None
    )
    fitted = fit(
        params,
        train,
        validation,
        checkpoint,
        parent,
        recorder.log_progress,
        logger=board,
        teachers=teachers,
    )

    if fitted:
        seen = record_seen(
            FaceSet.load(Path("data/split/train.npz")).images,
            *(model.seen for model in (parent, *teachers) if model),
        )
        weights = Weights(
            fitted.tensors,
            train.classes.tolist(),
            params["model"]["network"],
            seen,
            Preprocessing(**params["preprocess"]),
        )
        weights.save(Path("data/train/weights.safetensors"))
        write_csv(Path("data/train/curves.csv"), fitted.history)
        write_json(
            Path("data/train/run.json"),
            {"origin": origin, "budget": fitted.budget, "history": fitted.history},
        )
    elif os.environ.get("NODE_RANK", "0") != "0":
        checkpoint.unlink(missing_ok=True)  # on the first node, the record stage does this
