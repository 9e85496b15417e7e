"""The faster kernels against torch's own layers."""

import os
import subprocess
import sys
from copy import deepcopy

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from timm.layers import BatchNormAct2d
from torch import nn

from mien.training.kernels.layers import use_fast_kernels
from mien.training.kernels.ramps import convolve_ramps
from mien.training.kernels.winograd import Winograd, best_tile
from mien.training.networks.sepconv import SepConv, WithShortcut

sides = st.integers(1, 14)


def value_and_gradients(function, *inputs):
    value = function()
    weights = torch.randn(value.shape, generator=torch.Generator().manual_seed(1))
    return value, *torch.autograd.grad((value * weights).sum(), inputs)


def assert_agree(found, expected, tolerance=1e-4):
    for one, other in zip(found, expected, strict=True):
        assert (one.shape, one.dtype) == (other.shape, other.dtype)
        assert (one - other).norm() <= tolerance * (other.norm() + 1)


def assert_same_layer(plain, maps, tolerance=1e-4, of_input=True):
    fast = deepcopy(plain)
    use_fast_kernels(fast)
    inputs = [maps.requires_grad_()] if of_input else []
    assert list(fast.state_dict()) == list(plain.state_dict())
    assert_agree(
        value_and_gradients(lambda: fast(maps), *inputs, *fast.parameters()),
        value_and_gradients(lambda: plain(maps), *inputs, *plain.parameters()),
        tolerance,
    )
    assert_agree(*([value.float() for value in each.buffers()] for each in (fast, plain)))


@given(
    st.sampled_from([1, 3, 70]),
    st.integers(1, 5) | st.sampled_from([64, 70]),
    sides,
    sides,
    st.sampled_from([2, 3, 4, 6]),
)
def test_winograd_is_a_convolution_at_any_size(count, inputs, height, width, tile):
    torch.manual_seed(0)
    maps = torch.randn(count, inputs, height, width, requires_grad=True)
    weight = torch.randn(4, inputs, 3, 3, requires_grad=True)
    assert_agree(
        value_and_gradients(lambda: Winograd.apply(maps, tile, weight)[0].relu_(), maps, weight)[
            :1
        ],
        [nn.functional.conv2d(maps, weight, padding=1).relu()],
    )
    assert_agree(
        value_and_gradients(lambda: Winograd.apply(maps, tile, weight)[0], maps, weight),
        value_and_gradients(lambda: nn.functional.conv2d(maps, weight, padding=1), maps, weight),
    )


@given(st.integers(1, 5), sides, st.sampled_from([1, 3, 5]), st.integers(1, 2), st.booleans())
def test_depthwise_layers_compute_the_same(height, width, kernel, stride, bias):
    torch.manual_seed(0)
    layer = nn.Conv2d(6, 6, kernel, stride, kernel // 2, groups=6, bias=bias)
    assert_same_layer(layer, torch.randn(3, 6, height, width))


@pytest.mark.parametrize(
    "options",
    [{}, {"stride": 2}, {"dilation": 2}, {"groups": 2}, {"padding_mode": "reflect"}],
    ids=str,
)
def test_wide_layers_of_any_kind_compute_the_same(options):
    torch.manual_seed(0)
    assert best_tile(16, 64, 12, 12, 64)
    assert_same_layer(nn.Conv2d(64, 64, 3, padding=1, **options), torch.randn(16, 64, 12, 12))


@pytest.mark.parametrize(("groups", "side"), [(1, 12), (64, 2)])
def test_bfloat16_stays_as_exact_as_in_plain_layers(groups, side):
    torch.manual_seed(0)
    layer = nn.Conv2d(64, 64, 3, padding=1, groups=groups)
    with torch.autocast("cpu", torch.bfloat16):
        assert_same_layer(layer, torch.randn(16, 64, side, side).bfloat16(), 0.02)


@given(
    st.integers(1, 5), st.sampled_from([1, 7, 64]), sides, st.sampled_from([0, 100]), st.booleans()
)
def test_batch_norm_with_relu_computes_and_remembers_the_same(count, depth, side, mean, training):
    torch.manual_seed(0)
    layers = nn.Sequential(nn.BatchNorm2d(depth), nn.ReLU()).train(training)
    nn.init.normal_(layers[0].weight)
    nn.init.normal_(layers[0].bias)
    assert_same_layer(layers, torch.randn(count, depth, side, 3) + mean)


@given(sides, sides, st.sampled_from([torch.float32, torch.bfloat16]), st.booleans())
def test_pooling_picks_the_same_values_and_the_same_winner_of_a_tie(height, width, dtype, ceil):
    torch.manual_seed(0)
    maps = (torch.randint(-3, 3, (3, 37, height + 1, width + 1)) / 3).to(dtype)
    assert_same_layer(nn.MaxPool2d(2, ceil_mode=ceil), maps, tolerance=0)


@pytest.mark.parametrize("activation", [nn.ReLU, nn.ReLU6, nn.SiLU])
def test_timms_batch_norm_keeps_its_activation(activation):
    torch.manual_seed(0)
    layer = BatchNormAct2d(24, act_layer=activation)
    nn.init.normal_(layer.weight, std=5)
    assert_same_layer(layer, torch.randn(4, 24, 5, 5))


def test_the_first_papers_network_trains_in_bfloat16():
    torch.manual_seed(0)
    network, pixels = SepConv(7, 1, 8, True, "plain", dropout=0), torch.rand(8, 1, 8, 8)
    expected = network(pixels)
    use_fast_kernels(network)
    with torch.autocast("cpu", torch.bfloat16):
        found = network(pixels).float()
    found.sum().backward()
    assert_agree([found], [expected], 0.05)
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())


def test_kernels_keep_to_their_share_of_the_cores():
    program = """
import numba, torch
from mien.training.kernels.layers import use_fast_kernels
layers = torch.nn.Sequential(torch.nn.BatchNorm2d(8), torch.nn.ReLU())
use_fast_kernels(layers)
layers(torch.rand(4, 8, 3, 3))
print(torch.get_num_threads(), numba.get_num_threads())
"""
    share = os.environ | {"OMP_NUM_THREADS": "1", "NUMBA_NUM_THREADS": "3"}
    assert subprocess.check_output([sys.executable, "-c", program], env=share).split() == [b"1"] * 2


def test_a_block_with_its_own_forward_is_not_joined():
    class Tapped(nn.Sequential):
        def forward(self, maps):
            normalised = self[0](maps)
            return normalised + self[1](normalised)

    assert_same_layer(Tapped(nn.BatchNorm2d(4), nn.ReLU()), torch.randn(3, 4, 5, 5))


def test_a_loss_that_is_not_a_number_stays_so():
    layers = nn.Sequential(nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2))
    use_fast_kernels(layers)
    assert layers(torch.full((4, 8, 4, 4), torch.nan)).isnan().all()


@pytest.mark.parametrize("side", [1, 12])
def test_shortcuts_compute_the_same(side):
    torch.manual_seed(0)
    assert_same_layer(WithShortcut(), torch.randn(16, 64, side, side))


@given(st.integers(1, 3), sides, sides, st.sampled_from([0, 1]))
def test_a_table_of_lines_is_the_convolution_of_ramps(count, height, width, spread):
    torch.manual_seed(0)
    pixels = torch.rand(count, height, width)
    slopes = torch.tensor([0.0, -0.0, 0.0, -0.0, 2, -2, *torch.randn(9)]).requires_grad_()
    offsets = torch.tensor([1.0, 1, -1, -1, -1, 1, *torch.randn(9) * spread]).requires_grad_()
    weight = torch.randn(5, 15, 3, 3, requires_grad=True)
    ramps = (slopes[:, None, None] * pixels[:, None] + offsets[:, None, None]).relu()
    inputs = slopes, offsets, weight
    assert_agree(
        value_and_gradients(lambda: convolve_ramps(pixels, *inputs)[0], *inputs),
        value_and_gradients(lambda: nn.functional.conv2d(ramps, weight, padding=1), *inputs),
    )


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize(("channels", "shortcuts"), [(1, False), (1, True), (3, True)])
def test_the_first_papers_network_computes_the_same(channels, shortcuts, training):
    torch.manual_seed(0)
    network = SepConv(7, channels, 8, shortcuts, "separable", dropout=0).train(training)
    nn.init.normal_(network.body.c1[1].bias)
    assert_same_layer(network, torch.rand(8, channels, 8, 8), 1e-3, of_input=False)


def test_narrow_layers_stay_direct():
    assert best_tile(256, 1, 48, 48, 32) is None
    assert best_tile(256, 16, 24, 24, 16) is None
