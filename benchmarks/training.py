"""Training speed through Lightning, against a plain PyTorch loop on the same network.

    python benchmarks/training.py [model=NAME | experiment=NAME ...] [--no-baseline] [--seconds 8]

Run `dvc repro balance` first. Each side runs in a process of its own, augmentation included.
"""

import argparse
import json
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
from mien.training.hardware import choose_device
from mien.training.weights import build_network

WARM_UP_STEPS = 4


class Stopwatch(Callback):
    """Raises once it has timed enough steps."""

    def __init__(self, batch_size: int, seconds: float) -> None:
        self.batch_size, self.seconds, self.steps = batch_size, seconds, -WARM_UP_STEPS

    def on_train_batch_end(self, *arguments: Any) -> None:
        self.steps += 1
        if self.steps == 0:
            self.start = _when_done()
        elif self.steps >= 3 and time.perf_counter() - self.start > self.seconds:
            self.images_per_second = self.steps * self.batch_size / (_when_done() - self.start)
            raise TimeoutError


def _when_done() -> float:
    if torch.accelerator.is_available():
        torch.accelerator.synchronize()
    return time.perf_counter()


def measure(side: str, override: str, seconds: float) -> dict[str, float]:
    params = compose_params(ROOT, override.split())
    if "pretrained" in params["model"]["network"]:
        params["model"]["network"]["pretrained"] = False
    faces = FaceSet.load(Path("data/balance/train.npz"))
    network = build_network(params["model"]["network"], len(faces.classes), faces.images.shape[1:])
    device = choose_device(params["trainer"]["accelerator"])
    watch = Stopwatch(BATCH_SIZE if side == "plain" else params["trainer"]["batch_size"], seconds)
    try:
        if side == "plain":
            for _ in plain_steps(network.to(device), faces, params):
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
        network.cpu().eval()(torch.zeros(1, *faces.images.shape[:0:-1]))
    return {
        "rate": watch.images_per_second,
        "gflops": 3e-9 * counter.get_total_flops() * watch.images_per_second,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overrides", nargs="*", default=["model=compact", "model=sepconv"])
    parser.add_argument("--no-baseline", action="store_true")
    parser.add_argument("--seconds", type=float, default=8)
    parser.add_argument("--side", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.side:
        print(json.dumps(measure(options.side, options.overrides[0], options.seconds)))
        sys.exit()
    rows = []
    for override in options.overrides:
        command = sys.executable, __file__, override, f"--seconds={options.seconds}", "--side"
        tuned = timed(*command, "tuned").result
        rows.append([override, f"{tuned['rate']:,.0f}", f"{tuned['gflops']:.0f}"])
        if not options.no_baseline:
            plain = timed(*command, "plain").result
            rows[-1] += [f"{plain['rate']:,.0f}", f"{tuned['rate'] / plain['rate']:.1f}×"]
    print_table(["", "mien, images/s", "GFLOPS", "plain, images/s", "ratio"][: len(rows[0])], rows)
