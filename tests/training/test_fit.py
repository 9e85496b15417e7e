from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from pytorch_lightning import Callback
from samples import ROOT, TINY, drawn_set
from scipy.special import softmax

from mien import MienError, Recognizer
from mien.faces.crops import Preprocessing
from mien.inference.locations import locate_weights
from mien.project.configuration import compose_params
from mien.training.callbacks import AtomicCheckpoints
from mien.training.explain import compactness, explain
from mien.training.export import export
from mien.training.fit import fit
from mien.training.networks.base import as_input
from mien.training.weights import Weights, build_network

TRAIN, VALIDATION = drawn_set(280), drawn_set(70, seed=1)


def settings(*overrides):
    return compose_params(ROOT, [*TINY, "trainer.batch_size=28", "trainer.epochs=3", *overrides])


def figures(fitted):
    return [
        {name: value for name, value in row.items() if name != "seconds"} for row in fitted.history
    ]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    params = settings(
        "trainer.epochs=10", "augment=none", "optimizer.other_lr=0.03", "optimizer.lr=0.1"
    )
    fitted = fit(params, TRAIN, VALIDATION, tmp_path_factory.mktemp("fit") / "run.ckpt")
    assert fitted.history[fitted.budget["best_epoch"] - 1]["validation/accuracy"] > 0.6
    weights = Weights(fitted.tensors, TRAIN.classes.tolist(), params["model"]["network"], "")
    return lambda: weights.restore(weights.network, (48, 48, 1)).eval()


@pytest.mark.parametrize(
    "overrides",
    [
        [*TINY, "loss=center"],
        [*TINY, "augment=camera", "trainer.consistency=1"],
        ["model=augmented", "trainer.schedule=plateau", "trainer.dense_only_share=0.4"],
    ],
    ids=["muon and centres", "two camera views", "dropout and two stages"],
)
def test_a_resumed_run_ends_like_an_unbroken_one(tmp_path, overrides):
    params = compose_params(ROOT, [*overrides, "trainer.batch_size=70", "trainer.epochs=3"])

    class Crash(Callback):
        def on_train_batch_start(self, trainer, module, batch, index):
            if (trainer.current_epoch, index) == (1, 2):
                raise ZeroDivisionError

    unbroken = fit(params, TRAIN, VALIDATION, tmp_path / "a.ckpt")
    with pytest.raises(ZeroDivisionError):
        fit(params, TRAIN, VALIDATION, tmp_path / "b.ckpt", callbacks=[Crash()])
    for _ in range(2):  # the second time, nothing is left to train
        resumed = fit(params, TRAIN, VALIDATION, tmp_path / "b.ckpt")
        assert figures(resumed) == figures(unbroken)
        assert all(
            torch.equal(resumed.tensors[name], value) for name, value in unbroken.tensors.items()
        )
    assert figures(fit(params | {"seed": 1}, TRAIN, VALIDATION, tmp_path / "c.ckpt")) != figures(
        unbroken
    )


def test_leaked_validation_faces_steer_nothing(tmp_path):
    leaked = np.arange(70) < 30
    spoilt = replace(
        VALIDATION,
        leaked=leaked,
        targets=np.where(leaked[:, None], VALIDATION.targets[::-1], VALIDATION.targets),
    )
    runs = [
        fit(settings(), TRAIN, each, tmp_path / f"{len(each)}.ckpt")
        for each in (spoilt, VALIDATION.take(~leaked))
    ]
    assert figures(runs[0]) == figures(runs[1])


def test_frozen_layers_stay_frozen(tmp_path):
    states = []

    class Keep(Callback):
        def on_train_epoch_end(self, trainer, module):
            states.append(
                {name: value.clone() for name, value in module.network.state_dict().items()}
            )

    overrides = ["experiment=realtime", "trainer.epochs=2", "trainer.batch_size=7"]
    fitted = fit(
        compose_params(ROOT, overrides),
        drawn_set(14),
        drawn_set(7),
        tmp_path / "a.ckpt",
        callbacks=[Keep()],
    )
    changed = {
        name.rpartition(".")[0]
        for name in states[0]
        if not torch.equal(states[0][name], states[1][name])
    }
    assert changed == {"head.5", "classifier"}
    assert [row["rate"] for row in fitted.history] == pytest.approx([1e-4, 1e-5])


def test_a_plateau_cuts_the_rate_and_then_stops_the_run(tmp_path):
    overrides = [
        "model=augmented",
        "optimizer.lr=1e-30",
        "trainer.schedule=plateau",
        "trainer.stop_patience=0.2",
    ]
    fitted = fit(compose_params(ROOT, overrides), drawn_set(14), drawn_set(7), tmp_path / "a.ckpt")
    assert [row["rate"] / 1e-30 for row in fitted.history] == pytest.approx([1, 1, 1, 0.5, 0.5])


def test_a_loss_that_explodes_stops_with_advice(tmp_path):
    with pytest.raises(MienError, match="stopped being finite"):
        fit(settings("optimizer=sgd", "optimizer.lr=1e38"), TRAIN, VALIDATION, tmp_path / "a.ckpt")
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no /dev/full")
def test_a_full_disk_is_named_and_the_last_checkpoint_survives(tmp_path, monkeypatch):
    (tmp_path / "a.ckpt").write_text("good")
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space left"):
        patch.setattr(Path, "open", lambda path, mode: open("/dev/full", mode))  # noqa: SIM115
        AtomicCheckpoints().save_checkpoint({"weights": torch.zeros(100_000)}, tmp_path / "a.ckpt")
    assert (tmp_path / "a.ckpt").read_text() == "good"


@pytest.mark.parametrize(
    ("views", "quantise", "tolerance"), [(6, False, 1e-4), (2, False, 1e-4), (1, True, 0.15)]
)
def test_the_exported_file_is_the_network(trained, tmp_path, views, quantise, tolerance):
    pixels = as_input(torch.from_numpy(VALIDATION.images))
    corners = [
        torch.nn.functional.interpolate(pixels[..., part, part], 48, mode="bilinear")
        for part in (slice(45), slice(3, 48))
    ]
    inputs = [view for crop in (pixels, *corners) for view in (crop, crop.flip(3))][:views]
    with torch.no_grad():
        logits = sum(map(trained(), inputs)).numpy() / views
    path, preprocessing = tmp_path / "model.onnx", Preprocessing("none", 48, False, 1.0, False)
    options = {
        "views": views,
        "quantise": quantise,
        "prior_correction": 0.0,
        "seen": "",
        "origin": {"data": "drawn"},
    }
    info = export(
        trained(), TRAIN, VALIDATION, path, name="tiny", preprocessing=preprocessing, **options
    )
    recognizer = Recognizer(path)
    assert recognizer.info == info
    scores = [
        list(each[0].scores.values())
        for each in recognizer.predict_batch(VALIDATION.images, cropped=True)
    ]
    assert np.abs(scores - softmax(logits / info.temperature, axis=1)).max() < tolerance
    convolutions = 25 * 8 * 48**2 + 9 * 8 * 16 * 24**2 + 2 * 9 * 16 * 16 * 12**2
    assert info.multiply_adds == (convolutions + 16 * 7) * views
    assert str(ROOT).encode() not in path.read_bytes()


def test_fine_tuning_keeps_known_classes_and_adds_new_ones():
    parent, small = (
        Weights.load(locate_weights("ferplus", ROOT)),
        compose_params(ROOT, ["model=finetune"])["model"]["network"],
    )
    grey, colour = (
        build_network(small, 2, (48, 48, 1)).eval(),
        build_network(small, 2, (48, 48, 3)).eval(),
    )
    for network in (grey, colour):
        parent.start(network, ["Sadness", "dullness"])
    pixels = torch.rand(2, 1, 48, 48)
    expected = parent.restore(small, (48, 48, 1)).eval()(pixels)[:, parent.classes.index("sad")]
    assert torch.allclose(grey(pixels), torch.stack([expected, torch.zeros(2)], dim=1), atol=1e-4)
    assert torch.allclose(colour(pixels.expand(-1, 3, -1, -1)), grey(pixels), atol=1e-4)
    with pytest.raises(MienError, match="another network"):
        parent.start(build_network(settings()["model"]["network"], 2, (48, 48, 1)), ["a", "b"])


def test_explanations(trained, tmp_path):
    assert compactness(np.array([[0.0], [2], [10], [12]]), np.array([0, 0, 1, 1])) == pytest.approx(
        4 / 104
    )
    assert explain(trained(), VALIDATION, tmp_path, "body.stem.0")["within_class_variance"] < 0.9
    assert {path.name for path in tmp_path.iterdir()} == {
        "feature_maps.png",
        "grad_cam.png",
        "features.png",
    }
    with pytest.raises(MienError, match=r"body\.stage1"):
        explain(trained(), VALIDATION, tmp_path, "nowhere")
