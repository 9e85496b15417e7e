"""What the loops that Numba compiles have in common."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Values = NDArray[np.float32]
images: Callable[[int], range] = numba.prange
"""Like `range`, but shared among the threads. Each image is one thread's, so runs repeat exactly."""


def kernel(loop: Callable[..., None]) -> Callable[..., None]:
    """Compile a loop over contiguous arrays. The result takes tensors, and uses torch's threads."""
    compiled = numba.njit(loop, parallel=True, cache=True, fastmath={"contract", "nsz"})

    def run(*tensors: Any) -> None:
        numba.set_num_threads(min(torch.get_num_threads(), numba.config.NUMBA_NUM_THREADS))
        compiled(*(tensor.detach().numpy() for tensor in tensors))

    return run


def channels_last(maps: Tensor) -> Tensor:
    """N×C×H×W as contiguous N×H×W×C, which in training is no copy."""
    return maps.permute(0, 2, 3, 1).contiguous()
