"""What only a GPU does. The other tests of training use one too, where there is one."""

import pytest
import torch
from samples import ROOT, TINY, drawn_set

from mien.project.configuration import compose_params
from mien.training.fit import fit

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
TRAIN, VALIDATION = drawn_set(140), drawn_set(70, seed=1)


def run(folder, *overrides):
    params = compose_params(ROOT, [*overrides, "trainer.batch_size=28", "trainer.epochs=3"])
    return fit(params, TRAIN, VALIDATION, folder / "run.ckpt")


@pytest.mark.parametrize(
    "overrides",
    [
        [*TINY, "trainer.consistency=1"],
        [*TINY, "trainer.precision=32-true", "loss=center"],
        [*TINY, "trainer.precision=16-mixed"],
        ["experiment=realtime"],
    ],
    ids=["bfloat16", "float32", "float16", "dropout and two stages"],
)
def test_replayed_steps_train_as_launched_ones_do(tmp_path, overrides):
    replayed = run(tmp_path / "a", *overrides)
    launched = run(tmp_path / "b", *overrides, "trainer.cuda_graphs=false")
    for ours, theirs in zip(replayed.history, launched.history, strict=True):
        assert ours | {"seconds": 0} == pytest.approx(theirs | {"seconds": 0}, rel=1e-3)
    torch.testing.assert_close(replayed.tensors, launched.tensors, rtol=1e-3, atol=1e-4)
