"""Training speed through Lightning, against a plain PyTorch loop on the same network.

    python benchmarks/training.py [model=NAME | experiment=NAME ...] [--no-baseline]

Run `dvc repro balance` first. Each side runs in a process of its own, augmentation included.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from common import ROOT, print_table, timed
from plain import BATCH_SIZE, plain_steps
from pytorch_lightning import Callback
from torch.utils.flop_counter import FlopCounterMode

from mien.datasets.face_set import FaceSet
from mien.project.configuration import compose_params
from mien.training.fit import fit
from mien.training.weights import build_network

WARM_UP_STEPS, SECONDS = 3, 8


class Stopwatch(Callback):
    """Raises once it has timed enough steps."""

    def __init__(self, batch_size: int) -> None:
        self.batch_size = batch_size
        self.times: list[float] = []

    def on_train_batch_end(self, *arguments: Any) -> None:
        self.times.append(time.perf_counter())
        timed_steps = self.times[WARM_UP_STEPS:]
        if len(timed_steps) > 3 and timed_steps[-1] - timed_steps[0] > SECONDS:
            raise TimeoutError

    @property
    def images_per_second(self) -> float:
        return self.batch_size / statistics.mean(np.diff(self.times[WARM_UP_STEPS:]))


def measure(side: str, override: str) -> dict[str, float]:
    params = compose_params(ROOT, override.split())
    if "pretrained" in params["model"]["network"]:
        params["model"]["network"]["pretrained"] = False
    faces = FaceSet.load(Path("data/balance/train.npz"))
    network = build_network(params["model"]["network"], len(faces.classes), faces.images.shape[1:])
    watch = Stopwatch(BATCH_SIZE if side == "plain" else params["trainer"]["batch_size"])
    try:
        if side == "plain":
            for _ in plain_steps(network, faces, params):
                watch.on_train_batch_end()
        else:
            with tempfile.TemporaryDirectory() as folder:
                fit(
                    params,
                    faces,
                    faces.take(np.arange(64)),
                    Path(folder, "run.ckpt"),
                    callbacks=[watch],
                )
    except TimeoutError:
        pass
    with FlopCounterMode(display=False) as counter:
        network.eval()(torch.zeros(1, *faces.images.shape[:0:-1]))
    return {
        "rate": watch.images_per_second,
        "gflops": 3e-9 * counter.get_total_flops() * watch.images_per_second,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overrides", nargs="*", default=["model=compact", "model=sepconv"])
    parser.add_argument("--no-baseline", action="store_true")
    parser.add_argument("--side", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.side:
        print(json.dumps(measure(options.side, options.overrides[0])))
        sys.exit()
    rows = []
    for override in options.overrides:
        tuned = timed(sys.executable, __file__, override, "--side", "tuned").result
        rows.append([override, f"{tuned['rate']:,.0f}", f"{tuned['gflops']:.0f}"])
        if not options.no_baseline:
            plain = timed(sys.executable, __file__, override, "--side", "plain").result
            rows[-1] += [f"{plain['rate']:,.0f}", f"{tuned['rate'] / plain['rate']:.1f}×"]
    print_table(["", "mien, images/s", "GFLOPS", "plain, images/s", "ratio"][: len(rows[0])], rows)
