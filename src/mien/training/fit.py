"""One training run, from face sets to the best weights."""

import logging
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pytorch_lightning as lightning
import torch
from hydra.utils import instantiate
from pytorch_lightning.loggers import Logger

from mien.datasets.face_set import FaceSet
from mien.faces.crops import Preprocessing
from mien.training import hardware
from mien.training.augment import Augment
from mien.training.batches import FaceData, steps_per_epoch
from mien.training.callbacks import AtomicCheckpoints, EpochEnd, Progress
from mien.training.distributed import DataParallel
from mien.training.module import ExpressionModule, History
from mien.training.settings import TrainerSettings
from mien.training.teachers import Teacher, Teachers
from mien.training.weights import Weights, build_network

SECTIONS = ("seed", "model", "loss", "optimizer", "augment", "trainer")
"""The settings that training reads."""


@dataclass(frozen=True)
class Fitted:
    tensors: dict[str, torch.Tensor]
    history: History
    budget: dict[str, Any]


def fit(
    params: Mapping[str, Any],
    train: FaceSet,
    validation: FaceSet,
    checkpoint: Path,
    parent: Weights | None = None,
    report: Callable[[History], None] = lambda history: None,
    callbacks: Sequence[lightning.Callback] = (),
    logger: Logger | None = None,
    teachers: Sequence[Teacher] = (),
) -> Fitted | None:
    """Train, going on from `checkpoint` if it exists. Only the first of several processes gets a result."""
    settings, seed = TrainerSettings(**params["trainer"]), params["seed"]
    device = hardware.choose_device(settings.accelerator)
    precision = hardware.choose_precision(settings.precision, device)
    hardware.keep_freed_memory()
    module = _module(params, train, settings, parent)
    if device.type == "cpu":
        from mien.training.kernels.layers import use_fast_kernels  # a GPU needs no Numba

        use_fast_kernels(module)

    if checkpoint.exists():
        module.on_load_checkpoint(torch.load(checkpoint, "cpu", weights_only=True, mmap=False))
        print(f"Resuming after epoch {len(module.history)}.")
    if not (module.history and module.is_finished):
        run = f"{checkpoint.stem} after {len(module.history)} epochs"
        trainer = _trainer(
            settings,
            device,
            precision,
            run,
            [EpochEnd(checkpoint, report), Progress(), *callbacks],
            logger,
        )
        taught = Teachers(teachers, Preprocessing(**params["preprocess"])) if teachers else None
        data = FaceData(train, validation, Augment(**params["augment"]), settings, seed, taught)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="pytorch_lightning")
            trainer.fit(
                module,
                datamodule=data,
                ckpt_path=checkpoint if module.history else None,
                weights_only=True,
            )
        if not trainer.is_global_zero:
            return None
    budget = {
        "epochs": len(module.history),
        "best_epoch": module.best_epoch,
        "seconds": round(sum(row["seconds"] for row in module.history)),
        "faces": len(train),
        "hardware": hardware.describe(device, settings.processes),
        "precision": precision,
    }
    return Fitted(module.best_weights, module.history, budget)


def _module(
    params: Mapping[str, Any], train: FaceSet, settings: TrainerSettings, parent: Weights | None
) -> ExpressionModule:
    torch.manual_seed(params["seed"])
    network = build_network(
        params["model"]["network"], len(train.classes), train.images.shape[1:], bool(parent)
    )
    if parent:
        parent.start(network, train.classes.tolist())
    loss = instantiate(params["loss"], _partial_=True)(
        classes=len(train.classes),
        features=network.classifier.in_features,
        epochs=settings.epochs,
        steps_per_epoch=steps_per_epoch(len(train), settings),
    )
    make_optimizer: partial[torch.optim.Optimizer] = instantiate(
        params["optimizer"], _partial_=True
    )
    return ExpressionModule(network, loss, make_optimizer, settings, params["seed"])


def _trainer(
    settings: TrainerSettings,
    device: torch.device,
    precision: Any,
    run: str,
    callbacks: list[lightning.Callback],
    logger: Logger | None,
) -> lightning.Trainer:
    for chatty in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(chatty).setLevel(logging.WARNING)
    print(f"Training on {hardware.describe(device, settings.processes)}, in {precision}.")
    torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    strategy = DataParallel(run) if settings.processes > 1 else "auto"
    return lightning.Trainer(
        accelerator=device.type,
        devices=settings.devices,
        num_nodes=settings.nodes,
        strategy=strategy,
        precision=precision,
        max_epochs=settings.epochs,
        callbacks=callbacks,
        plugins=[AtomicCheckpoints()],
        # The CPU kernels in use repeat themselves anyway.
        deterministic="warn" if device.type == "cuda" else None,
        use_distributed_sampler=False,
        num_sanity_val_steps=0,
        logger=logger or False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
