import pytest
import torch
from hydra.utils import instantiate
from samples import ROOT
from torch import nn

from mien import MienError
from mien.project.configuration import compose_params
from mien.project.workspace import read_yaml
from mien.training.augment import Augment
from mien.training.explain import map_sizes
from mien.training.networks.sepconv import separable_convolution
from mien.training.settings import TrainerSettings
from mien.training.weights import build_network


def options(group):
    return sorted(path.stem for path in (ROOT / "conf" / group).glob("*.yaml"))


def network_for(*overrides, shape=(48, 48, 1)):
    return build_network(compose_params(ROOT, overrides)["model"]["network"], 7, shape, blank=True)


def count(module):
    return sum(parameter.numel() for parameter in module.parameters())


@pytest.mark.parametrize("model", options("model"))
def test_every_model_learns_through_every_loss(model):
    network = network_for(f"model={model}")
    for name in options("loss"):
        loss = instantiate(compose_params(ROOT, [f"loss={name}"])["loss"], _partial_=True)(
            classes=7, features=network.classifier.in_features, epochs=2, steps_per_epoch=2
        )
        network.zero_grad()
        features = network.features(torch.rand(2, 1, 48, 48))
        loss(network.classify(features), features, torch.eye(7)[:2]).backward()
        assert all(parameter.grad.isfinite().all() for parameter in network.parameters())
        assert next(network.parameters()).grad.abs().sum() > 0


@pytest.mark.parametrize("model", ["sepconv", "realtime", "augmented", "vgg16"])
def test_the_last_dropout_reaches_the_logits_but_not_the_features(model):
    network = network_for(f"model={model}")
    assert not isinstance(network.head[-1], nn.Dropout)
    features = torch.ones(2, network.classifier.in_features)
    assert not torch.equal(network.classify(features), network.classify(features))


def test_every_experiment_and_study_composes():
    studies = [
        member for path in (ROOT / "studies").iterdir() for member in read_yaml(path)["experiments"]
    ]
    for overrides in [[f"experiment={name}"] for name in options("experiment")] + studies[8:]:
        params = compose_params(ROOT, [*overrides, "trainer.epochs=3"])
        assert TrainerSettings(**params["trainer"]).epochs == 3
        assert Augment(**params["augment"])
        assert params["name"]


def test_separable_convolution_has_73_weights_against_576():
    assert (count(separable_convolution(1, 64)), count(nn.Conv2d(1, 64, 3, bias=False))) == (
        73,
        576,
    )


def test_sepconv_shapes_and_parameters():
    dense = (128 * 6 * 6 + 1) * 2048 + 2049 * 1024 + 1025 * 7
    early = 64 + 2 * 9 * 64 * 64 + 9 * 64 * 128 + 2 * (3 * 64 + 128)
    assert (
        count(network_for("experiment=sepconv_1"))
        == early + 2 * 9 * 128 * 256 + 2 * (256 + 128) + dense
    )
    shortcuts = 2 * (9 * 64 * 64 + 2 * 64)
    last = 128 * 256 + (9 * 256 + 256 * 256) + 256 * 128 + 2 * (256 + 256 + 128)
    eighth = network_for("experiment=sepconv_8")
    assert count(eighth) == early + shortcuts + last + dense
    sizes = map_sizes(eighth, torch.zeros(2, 48, 48, 1, dtype=torch.uint8).numpy())
    assert [sizes[f"body.{name}"] for name in ("c3", "pool1", "pool2", "sc", "pool3")] == [
        48,
        24,
        12,
        12,
        6,
    ]
    assert eighth.body(torch.rand(2, 1, 48, 48)).min() < 0  # C6 is linear


def test_the_other_papers_parameter_counts():
    convolutions = 10 * 32 + (9 * 32 + 1) * 64 + (9 * 64 + 1) * 128
    assert (
        count(network_for("experiment=augmented"))
        == convolutions + 2049 * 750 + 751 * 850 + 851 * 850 + 851 * 750 + 751 * 7
    )
    convolutions = 10 * 64 + 577 * 128 + 1153 * 512 + 4609 * 512 + 2 * (1 + 64 + 128 + 512)
    assert (
        count(network_for("experiment=realtime")) == convolutions + 4609 * 256 + 257 * 256 + 257 * 7
    )
    assert count(network_for("experiment=vgg16_plain")) == 14_714_688 + 513 * 7
    assert (
        count(network_for("experiment=vgg16_improved"))
        == 14_714_688 + 513 * 256 + 257 * 128 + 129 * 7
    )
    resnet = network_for("experiment=backbone")
    # Keras also counts BatchNorm's two statistics, and a bias on each convolution.
    channels = sum(
        layer.num_features for layer in resnet.modules() if isinstance(layer, nn.BatchNorm2d)
    )
    assert (count(resnet) + 3 * channels) // 1000 == 33_034


def test_other_sizes_colour_and_transformers():
    transformer = ["model=backbone", "model.network.backbone=test_vit", "model.network.pool=true"]
    for overrides in (["model=compact"], ["model=augmented"], transformer):
        assert network_for(*overrides, shape=(64, 64, 3))(torch.rand(2, 3, 64, 64)).shape == (2, 7)


def test_missing_pretrained_weights_name_the_way_out(monkeypatch):
    def offline(*arguments, **options):
        raise ConnectionError("offline")

    monkeypatch.setattr("timm.create_model", offline)
    with pytest.raises(MienError, match=r"model\.network\.pretrained=false"):
        build_network(compose_params(ROOT, ["model=vgg16"])["model"]["network"], 7, (48, 48, 1))
