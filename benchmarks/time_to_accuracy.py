"""Time to 65% on validation: `experiment=quick` against the first paper, in a plain loop.

    python benchmarks/time_to_accuracy.py [--patience 20]

The plain loop is given up once it has had `patience` times as long as mien needed. Both are scored
after each epoch, off the clock, on each face and its mirror image.
"""

import argparse
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from common import print_table, timed
from plain import plain_steps
from pytorch_lightning import Callback

from mien.datasets.face_set import FaceSet
from mien.project.configuration import compose_params
from mien.training.fit import fit
from mien.training.networks.base import FaceNetwork, as_input
from mien.training.weights import build_network

GOAL = 0.65


class Race(Callback):
    """Prepares an experiment's data, then keeps its time. Raises at the goal or past the limit."""

    def __init__(self, folder: Path, experiment: str, limit: float = float("inf")) -> None:
        self.project, self.limit = folder / experiment, limit
        timed(sys.executable, "-m", "mien", "init", self.project, "--experiment", experiment)
        timed(sys.executable, "-m", "dvc", "repro", "balance", cwd=self.project)
        self.params = compose_params(self.project, ["trainer.accelerator=cpu"])
        self.train = FaceSet.load(self.project / "data/balance/train.npz")
        self.validation = FaceSet.load(self.project / "data/split/validation.npz")
        self.start = time.perf_counter()

    def on_train_epoch_end(self, trainer: Any, module: Any) -> None:
        self.after_step(module.network, trainer.current_epoch + 1)

    def after_step(self, network: FaceNetwork, epochs: float) -> None:
        self.epochs, self.seconds = epochs, time.perf_counter() - self.start
        if epochs % 1 == 0 or self.seconds > self.limit:
            self.score(network)
            print(
                f"{self.project.name}: {self.accuracy:.1%} after {self.seconds:.0f} s", flush=True
            )
            if self.accuracy >= GOAL or self.seconds > self.limit:
                raise TimeoutError
            self.start = time.perf_counter() - self.seconds

    @torch.no_grad()
    def score(self, network: FaceNetwork) -> None:
        network.eval()
        batches = as_input(torch.from_numpy(self.validation.images)).split(32)
        logits = torch.cat([network(batch) + network(batch.flip(3)) for batch in batches])
        network.train()
        correct = logits.argmax(dim=1).numpy() == self.validation.labels
        self.accuracy, self.leak_free = correct.mean(), correct[~self.validation.leaked].mean()


def with_mien(folder: Path) -> Race:
    race = Race(folder, "quick")
    with suppress(TimeoutError):
        fit(race.params, race.train, race.validation, folder / "run.ckpt", callbacks=[race])
    return race


def with_plain_loop(folder: Path, limit: float) -> Race:
    race = Race(folder, "sepconv_8", limit)
    torch.manual_seed(0)
    settings, shape = race.params["model"]["network"], race.train.images.shape[1:]
    network = build_network(settings, len(race.train.classes), shape)
    with suppress(TimeoutError):
        for epochs in plain_steps(network, race.train, race.params):
            race.after_step(network, epochs)
    return race


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patience", type=float, default=20)
    patience = parser.parse_args().patience
    with tempfile.TemporaryDirectory() as scratch:
        tuned = with_mien(Path(scratch))
        if tuned.accuracy < GOAL:
            raise SystemExit(f"mien ended at {tuned.accuracy:.1%}, so there is no time to compare.")
        plain = with_plain_loop(Path(scratch), patience * tuned.seconds)
    rows = [
        [
            side,
            f"{race.epochs:.1f}",
            f"{race.seconds:,.0f}",
            f"{race.seconds / tuned.seconds:.1f}×",
            f"{race.accuracy:.1%}",
            f"{race.leak_free:.1%}",
        ]
        for side, race in (("mien", tuned), ("plain loop", plain))
    ]
    print_table(["", "Epochs", "Seconds", "Ratio", "Accuracy", "Leak-free"], rows)
