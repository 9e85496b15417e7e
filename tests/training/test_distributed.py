"""Real processes over loopback, against a single one."""

import json
import os
import socket
import subprocess
import sys

import pytest
from samples import ROOT

# Without dropout, augmentation and BatchNorm, splitting a batch must not change a step.
SCRIPT = """
import json, os, sys
from pathlib import Path
from pytorch_lightning import Callback
from samples import ROOT, drawn_set
from mien.project.configuration import compose_params
from mien.training.fit import fit

class Report(Callback):
    def on_train_end(self, trainer, module):
        state = [*module.loss.centres.sum(1).tolist(), *module.network.classifier.bias.tolist()]
        Path(f"{sys.argv[1]}-{trainer.global_rank}.json").write_text(json.dumps(state))

overrides = ["model=augmented", "model.network.dropout=0", "augment=none", "loss=center", "trainer.epochs=2"]
overrides += ["trainer.batch_size=16", "trainer.precision=32-true", "trainer.accelerator=cpu", *sys.argv[2:]]
checkpoint = Path(f"{sys.argv[1]}-node{os.environ.get('NODE_RANK')}", "run.ckpt")
fit(compose_params(ROOT, overrides), drawn_set(48), drawn_set(14, 1), checkpoint, callbacks=[Report()])
"""


def test_two_processes_and_two_nodes_train_like_one(tmp_path):
    (tmp_path / "train.py").write_text(SCRIPT)
    with socket.create_server(("127.0.0.1", 0)) as free:
        cluster = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1])}
    launches = [(["single"], {}), (["devices", "trainer.devices=2"], {})]
    launches += [
        (["nodes", "trainer.nodes=2"], cluster | {"NODE_RANK": str(rank)}) for rank in (0, 1)
    ]
    base = os.environ | {
        "PYTHONPATH": str(ROOT / "tests"),
        "GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1],
    }
    processes = [
        subprocess.Popen([sys.executable, "train.py", *words], cwd=tmp_path, env=base | env)
        for words, env in launches
    ]
    try:
        assert [process.wait(200) for process in processes] == [0] * 4
    finally:
        for process in processes:
            process.kill()

    single = json.loads((tmp_path / "single-0.json").read_text())
    assert all(single)
    for name in ("devices-0", "devices-1", "nodes-0", "nodes-1"):
        assert json.loads((tmp_path / f"{name}.json").read_text()) == pytest.approx(
            single, rel=1e-3, abs=1e-6
        )
    assert all((tmp_path / f"nodes-node{rank}/run.ckpt").exists() for rank in (0, 1))
