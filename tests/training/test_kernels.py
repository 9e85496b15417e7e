"""The faster kernels against torch's own layers."""

from copy import deepcopy

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from mien.training.kernels.layers import use_fast_kernels
from mien.training.kernels.winograd import Winograd, best_tile

sides = st.integers(1, 14)


def value_and_gradients(function, *inputs):
    value = function()
    weights = torch.randn(value.shape, generator=torch.Generator().manual_seed(1))
    return value, *torch.autograd.grad((value * weights).sum(), inputs)


def assert_agree(found, expected, tolerance=1e-4):
    for one, other in zip(found, expected, strict=True):
        assert (one.shape, one.dtype) == (other.shape, other.dtype)
        assert (one - other).norm() <= tolerance * (other.norm() + 1)


def assert_same_layer(plain, maps, tolerance=1e-4):
    fast = deepcopy(plain)
    use_fast_kernels(fast)
    maps.requires_grad_()
    assert list(fast.state_dict()) == list(plain.state_dict())
    assert_agree(
        value_and_gradients(lambda: fast(maps), maps, *fast.parameters()),
        value_and_gradients(lambda: plain(maps), maps, *plain.parameters()),
        tolerance,
    )


@given(st.sampled_from([1, 3, 70]), st.integers(1, 5), sides, sides, st.sampled_from([2, 3, 4, 6]))
def test_winograd_is_a_convolution_at_any_size(count, inputs, height, width, tile):
    torch.manual_seed(0)
    maps = torch.randn(count, inputs, height, width, requires_grad=True)
    weight = torch.randn(4, inputs, 3, 3, requires_grad=True)
    assert_agree(
        value_and_gradients(lambda: Winograd.apply(maps, weight, tile).relu_(), maps, weight)[:1],
        [nn.functional.conv2d(maps, weight, padding=1).relu()],
    )
    assert_agree(
        value_and_gradients(lambda: Winograd.apply(maps, weight, tile), maps, weight),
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


def test_narrow_layers_stay_direct():
    assert best_tile(256, 1, 48, 48, 32) is None
    assert best_tile(256, 16, 24, 24, 16) is None
