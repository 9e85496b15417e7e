"""What only a GPU does. The other tests of training use one too, where there is one."""

import pytest
import torch
from pytorch_lightning import Callback
from samples import ROOT, TINY, drawn_set

from mien.project.configuration import compose_params
from mien.training.fit import fit
from mien.training.networks.base import as_input

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
TRAIN, VALIDATION = drawn_set(140), drawn_set(70, seed=1)


def run(folder, *overrides, callbacks=()):
    params = compose_params(ROOT, [*overrides, "trainer.batch_size=28", "trainer.epochs=3"])
    return fit(params, TRAIN, VALIDATION, folder / "run.ckpt", callbacks=callbacks)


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


def test_batches_made_together_keep_their_pairs_and_targets(tmp_path):
    faces, seen = as_input(torch.from_numpy(TRAIN.images)).flatten(1), []

    class Check(Callback):
        def on_train_batch_start(self, trainer, module, batch, index):
            pixels, targets = (part.cpu() for part in batch)
            assert torch.allclose(pixels[:28], pixels[28:].flip(3), atol=1e-4)
            rows = torch.cdist(pixels[:28].flatten(1), faces).argmin(dim=1).tolist()
            assert targets.argmax(dim=1).tolist() == 2 * TRAIN.labels[rows].tolist()
            seen.extend(rows)

    run(tmp_path, *TINY, "trainer.consistency=1", "augment=none", callbacks=[Check()])
    assert sorted(seen) == sorted(3 * list(range(140)))
