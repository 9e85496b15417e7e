"""Replaying a network's passes as CUDA graphs. At 48 pixels, launching kernels outlasts running them."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import cast

import torch
from torch import Tensor, nn

from mien.errors import MienError
from mien.training.networks.base import FaceNetwork

Pass = Callable[[Tensor], tuple[Tensor, Tensor]]
Precision = Callable[[], AbstractContextManager[None]]


class _AtPrecision(nn.Module):
    def __init__(self, network: FaceNetwork, precision: Precision) -> None:
        super().__init__()
        self.network, self.precision = network, precision

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        with self.precision():
            return self.network.features_and_logits(pixels)


def record(network: FaceNetwork, sample: Tensor, precision: Precision) -> Pass:
    """`features_and_logits` for batches shaped like the sample. Each call overwrites the last's result."""
    # Recording rehearses a few steps, which must leave no trace in BatchNorm or in dropout's draws.
    before = [buffer.clone() for buffer in network.buffers()]
    with torch.random.fork_rng([sample.device]):
        try:
            replay = torch.cuda.make_graphed_callables(
                _AtPrecision(network, precision), (sample.clone(),), allow_unused_input=True
            )
        except RuntimeError as error:
            raise MienError(
                f"This network's step could not be recorded: {str(error).splitlines()[0]}\n"
                "Set trainer.cuda_graphs=false."
            ) from error
    for buffer, value in zip(network.buffers(), before, strict=True):
        buffer.copy_(value)
    return cast(nn.Module, replay).forward
