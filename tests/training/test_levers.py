"""Compression, consistency, distillation and ensembles."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from pytorch_lightning import Callback
from safetensors.torch import save_file
from samples import ROOT, TINY, drawn_set
from scipy.special import softmax
from scipy.stats import entropy

from mien import MienError
from mien.datasets.signatures import record_seen, was_seen
from mien.faces.crops import Preprocessing
from mien.inference.model_file import ModelFile
from mien.project.configuration import compose_params
from mien.training.augment import Augment
from mien.training.export import export
from mien.training.fit import fit
from mien.training.losses.consistency import disagreement
from mien.training.networks.base import as_input
from mien.training.teachers import Teachers, load_teachers
from mien.training.weights import Weights, build_network

WHOLE = Preprocessing("none", 48, False, 1.0, False)
TEACHER = ModelFile("fer2013")
[TEACHING] = load_teachers(["fer2013"], ROOT, TEACHER.info.classes)
FACES = replace(drawn_set(28), classes=np.array(TEACHER.info.classes))


def settings(*overrides):
    return compose_params(ROOT, [*TINY, "trainer.batch_size=7", "trainer.epochs=1", *overrides])


@pytest.mark.parametrize("channels", [1, 3])
def test_jpeg_alters_its_share_of_the_faces_a_little(channels):
    torch.manual_seed(0)
    pixels = torch.nn.functional.interpolate(torch.rand(200, channels, 4, 4), 44, mode="bilinear")
    altered = Augment(jpeg=0.5)(pixels, torch.Generator().manual_seed(0))
    change = (altered - pixels).abs().mean(dim=(1, 2, 3))
    assert 80 < (change > 1e-3).sum() < 120
    assert change.max() < 0.04


def first_batch(params, folder, teachers=()):
    batches = []

    class Keep(Callback):
        def on_train_batch_start(self, trainer, module, batch, index):
            batches.append([part.cpu() for part in batch])

    fit(params, FACES, FACES, folder / "a", callbacks=[Keep()], teachers=teachers)
    return batches[0]


def test_consistency_pairs_each_face_with_its_mirror_image(tmp_path):
    params = settings("trainer.consistency=1", "augment=none")
    pixels, targets = first_batch(params, tmp_path)
    assert torch.allclose(pixels[:7], pixels[7:].flip(3), atol=1e-4)
    assert torch.equal(targets[:7], targets[7:])


def test_batches_made_together_as_on_a_gpu_keep_their_pairs_and_targets(tmp_path, monkeypatch):
    monkeypatch.setattr("mien.training.batches._batches_at_once", lambda images, size: 3)
    faces, seen = as_input(torch.from_numpy(FACES.images)).flatten(1), []

    class Check(Callback):
        def on_train_batch_start(self, trainer, module, batch, index):
            pixels, targets = (part.cpu() for part in batch)
            assert torch.allclose(pixels[:7], pixels[7:].flip(3), atol=1e-4)
            rows = torch.cdist(pixels[:7].flatten(1), faces).argmin(dim=1).tolist()
            assert targets.argmax(dim=1).tolist() == 2 * FACES.labels[rows].tolist()
            seen.extend(rows)

    params = settings("trainer.consistency=1", "augment=none")
    fit(params, FACES, FACES, tmp_path / "a", callbacks=[Check()])
    assert sorted(seen) == list(range(28))


def test_disagreement_is_the_divergence_both_ways():
    first, second = torch.randn(2, 5, 7, generator=torch.Generator().manual_seed(0))
    one, other = softmax(first, axis=1), softmax(second, axis=1)
    expected = (entropy(one, other, axis=1) + entropy(other, one, axis=1)).mean() / 2
    assert disagreement(first, second).item() == pytest.approx(expected, rel=1e-5)


def test_consistency_adds_its_weight_of_disagreement_to_the_loss(tmp_path):
    def first_loss(weight):
        params = settings(f"trainer.consistency={weight}", "trainer.batch_size=28")
        return fit(params, FACES, FACES, tmp_path / str(weight)).history[0]["train/objective"]

    one, two, four = map(first_loss, (100, 200, 400))
    assert four - two == pytest.approx(2 * (two - one), rel=0.01)
    assert two > one


def test_targets_are_the_teachers_scores_of_the_augmented_faces(tmp_path):
    pixels, targets = first_batch(settings(), tmp_path, [TEACHING])
    faces = (255 * pixels).round().clamp(0, 255).byte().permute(0, 2, 3, 1).numpy()
    labels = (targets.numpy() - 0.8 * TEACHER.scores(faces)) / 0.2
    assert np.allclose(np.sort(labels), [0] * 6 + [1], atol=1e-4)


@pytest.mark.parametrize("count", [1, 28])
def test_teachers_share_each_batch(count):
    cooler = replace(TEACHING, scores=lambda pixels: (TEACHING.scores(pixels).log() / 2).softmax(1))
    faces, half = FACES.images[:count], (count + 1) // 2
    targets = Teachers([TEACHING, cooler], WHOLE)(as_input(torch.from_numpy(faces)))
    assert np.allclose(targets[:half], TEACHER.scores(faces)[:half], atol=1e-5)
    cooled = softmax(np.log(TEACHER.scores(faces)) / 2, axis=1)
    assert np.allclose(targets[half:], cooled[half:], atol=1e-5)


def test_weights_teach_as_their_network_scores(tmp_path):
    options, classes = settings()["model"]["network"], FACES.classes.tolist()
    network = build_network(options, 7, (48, 48, 3)).eval()
    network.classifier.weight.data *= 20
    weights = Weights(network.state_dict(), classes, options, "", replace(WHOLE, colour=True))

    def teachers(weights):
        weights.save(tmp_path / "teacher.safetensors")
        return Teachers(load_teachers(["teacher.safetensors"], tmp_path, classes), WHOLE)

    pixels = as_input(torch.from_numpy(FACES.images))
    expected = network(pixels.expand(-1, 3, -1, -1)).softmax(dim=1)
    assert torch.allclose(teachers(weights)(pixels), expected, atol=0.02)
    with pytest.raises(MienError, match="does not state its preprocessing"):
        teachers(replace(weights, preprocessing=None))
    for target in ("pathlib.Path", "mien.training.networks.base.torch.nn.Linear"):
        with pytest.raises(MienError, match="not one of mien's networks"):
            teachers(replace(weights, network={"_target_": target}))


def test_weights_of_format_1_open_whole(tmp_path):
    stated = {"classes": ["happy", "sad"], "network": {"widths": [8]}, "seen": "record"}
    path, tensors = tmp_path / "weights.safetensors", {"classifier.bias": torch.ones(1)}
    save_file(tensors, path, {"mien": json.dumps({"format": 1, **stated})})
    assert Weights.load(path) == Weights(tensors, **stated)


def test_a_teacher_serves_another_size_but_not_other_classes_or_colour(tmp_path):
    pixels = as_input(torch.from_numpy(FACES.images))[..., ::2, ::2]
    assert Teachers([TEACHING], replace(WHOLE, size=24))(pixels).shape == (28, 7)
    with pytest.raises(MienError, match="colour=True"):
        Teachers([TEACHING], replace(WHOLE, colour=True))
    with pytest.raises(MienError, match="contempt"):
        load_teachers(["ferplus"], tmp_path, TEACHER.info.classes)
    with pytest.raises(MienError, match=r"write \[fer2013\]"):
        load_teachers("fer2013", tmp_path, TEACHER.info.classes)


def test_an_ensemble_averages_its_members_and_knows_what_they_saw(tmp_path):
    def exported(name, seed, seen, ensemble=(), preprocessing=WHOLE):
        torch.manual_seed(seed)
        network = build_network(settings()["model"]["network"], 7, (48, 48, 1))
        export(
            network, FACES, FACES, tmp_path / name, name=name, preprocessing=preprocessing, views=1,
            quantise=False, prior_correction=0, seen=record_seen(seen), origin={}, ensemble=ensemble,
        )  # fmt: skip
        return ModelFile(tmp_path / name)

    alone = exported("alone", 0, FACES.images[:1])
    both = exported("both", 0, FACES.images[1:2], [alone, TEACHER])
    mean = (2 * alone.scores(FACES.images) + TEACHER.scores(FACES.images)) / 3
    expected = softmax(np.log(mean) / both.info.temperature, axis=1)
    assert np.abs(both.scores(FACES.images) - expected).max() < 1e-3
    assert both.info.parameters == 2 * alone.info.parameters + TEACHER.info.parameters
    assert was_seen(FACES.images[:2], both.seen).all()
    assert len(both.seen) > len(TEACHER.seen)
    with pytest.raises(MienError, match=r"gamma=0\.8"):
        exported("other", 0, FACES.images, [alone], replace(WHOLE, gamma=0.8))
