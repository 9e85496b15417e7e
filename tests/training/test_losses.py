import math

import pytest
import torch

from mien.training.augment import Augment
from mien.training.hardware import choose_precision, has_fast_bfloat16
from mien.training.losses.center import CenterLoss
from mien.training.optimizers import orthogonalise


def center_loss(**changes):
    settings = {
        "classes": 2,
        "features": 2,
        "epochs": 100,
        "steps_per_epoch": 5,
        "label_smoothing": 0.0,
    }
    settings |= {
        "centre_rate": 0.5,
        "lambda_start": 1e-4,
        "lambda_limit": 0.1,
        "interval": None,
        "zoom": None,
    }
    return CenterLoss(**settings | changes)


def lambda_path(loss, epochs, steps):
    path = []
    for epoch in range(1, epochs + 1):
        for _ in range(steps):
            loss.after_step(torch.zeros(1, 2), torch.eye(2)[:1], epoch)
        path.append(loss.curves()["lambda"])
    return path


def test_the_joint_loss_and_its_gradient_on_a_worked_case():
    loss = center_loss(lambda_start=0.1)
    loss.centres[:] = torch.tensor([[1.0, 0.0], [0.0, 2.0]])
    features = torch.tensor([[2.0, 2.0], [0.0, 0.0]], requires_grad=True)
    value = loss(torch.zeros(2, 2), features, torch.tensor([[1.0, 0.0], [0.25, 0.75]]))
    # The distances are 5, and a quarter of 1 plus three quarters of 4.
    assert value.item() == pytest.approx(math.log(2) + 0.1 * (5 + 3.25) / 2 / 2)
    value.backward()
    assert features.grad.flatten().tolist() == pytest.approx([0.05, 0.1, -0.0125, -0.075])


def test_centres_follow_their_class():
    loss = center_loss()
    loss.after_step(
        torch.tensor([[2.0, 0.0], [4.0, 6.0]]), torch.tensor([[1.0, 0.0], [1.0, 0.0]]), 1
    )
    assert loss.centres.tolist() == [[1, 1], [0, 0]]
    assert set(loss.state_dict()) == {"centres", "weight"}


def test_lambda_follows_algorithm_1():
    path = lambda_path(center_loss(zoom=2.0), 20, 5)
    assert path[8] == pytest.approx(1e-4)
    assert path[9] == path[18] == pytest.approx(1e-4 * 1.05**5)
    assert path[19] == pytest.approx(1e-4 * 1.05**5 * 1.025**5)


@pytest.mark.parametrize("epochs", [1, 2, 6, 25, 100])
def test_by_default_lambda_crosses_its_range_in_any_run(epochs):
    path = lambda_path(center_loss(epochs=epochs), epochs, 5)
    assert path == sorted(path)
    assert path[-1] == pytest.approx(0.1, rel=1e-3)
    assert epochs == 1 or (path[0] == pytest.approx(1e-4) and path[epochs // 2 - 1] < 0.06)


@pytest.mark.parametrize("shape", [(16, 90), (90, 16)])
def test_orthogonalising_evens_out_singular_values(shape):
    values = torch.linalg.svdvals(
        orthogonalise(torch.randn(shape, generator=torch.Generator().manual_seed(0)))
    )
    assert 0.6 < values.min() <= values.max() < 1.25


def test_augmentation_does_only_what_is_asked():
    pixels, generator = torch.rand(40, 3, 16, 16), torch.Generator().manual_seed(0)
    assert torch.allclose(Augment()(pixels, generator), pixels, atol=1e-5)
    flipped = Augment(flip=True)(pixels, generator)
    same, mirrored = (
        (flipped - view).abs().amax((1, 2, 3)) < 1e-5 for view in (pixels, pixels.flip(3))
    )
    assert (same ^ mirrored).all()
    assert 10 < mirrored.sum() < 30
    turned = Augment(rotation=45, shift=0.3, zoom=0.5, blur=1)(torch.ones(8, 1, 16, 16), generator)
    assert torch.allclose(turned, torch.ones(1))


@pytest.mark.parametrize(("native", "precision"), [(True, "bf16-mixed"), (False, "32-true")])
def test_precision_follows_the_processor(monkeypatch, native, precision):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    has_fast_bfloat16.cache_clear()
    assert choose_precision("auto", torch.device("cpu")) == precision
    has_fast_bfloat16.cache_clear()
