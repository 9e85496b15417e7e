import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mien.datasets.signatures import has_neighbour


@given(st.integers(0, 2**32), st.integers(0, 40), st.sampled_from([0.5, 0.1]))
def test_the_search_finds_what_comparing_every_pair_finds(seed, count, share_set):
    random = np.random.default_rng(seed)
    known = random.random((count, 128)) < share_set
    altered = known ^ (random.random((count, 128)).argsort() < random.integers(10, 16, (count, 1)))
    wanted = np.concatenate([altered, random.random((5, 128)) < share_set])
    expected = ((wanted[:, None] != known).sum(axis=2) <= 12).any(axis=1)
    assert np.array_equal(has_neighbour(wanted, known), expected)
