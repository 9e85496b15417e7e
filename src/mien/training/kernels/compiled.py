"""What the loops that Numba compiles have in common."""

from collections.abc import Callable
from functools import lru_cache
from typing import cast

import numba
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Values = NDArray[np.float32]

images: Callable[[int], range] = numba.prange
"""Like `range`, but shared among the threads. Each image is one thread's, so runs repeat exactly."""


def kernel(loop: Callable[..., None], variant: str = "") -> Callable[..., None]:
    """Compile a loop over contiguous arrays. The result takes tensors, and uses torch's threads.

    Closures of one function each need a `variant`: Numba names its files and symbols by it.
    """
    loop.__qualname__ += variant
    compiled = numba.njit(loop, parallel=True, cache=True, fastmath={"contract", "nsz"})

    def run(*tensors: Tensor) -> None:
        _use_threads(torch.get_num_threads())
        compiled(*(tensor.detach().numpy()[()] for tensor in tensors))  # [()] unwraps a scalar

    return run


def inlined[Loop: Callable[..., object]](loop: Loop) -> Loop:
    """A part of a kernel, in the kernel's own file: Numba's cache watches no other."""
    return cast(Loop, numba.njit(loop, inline="always"))


def channels_last(maps: Tensor) -> Tensor:
    """N×C×H×W as contiguous N×H×W×C, which in training is no copy."""
    return maps.permute(0, 2, 3, 1).contiguous()


@lru_cache(maxsize=1)
def _use_threads(threads: int) -> None:
    numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
    torch.set_num_threads(threads)  # on starting, Numba gives their common OpenMP every core
