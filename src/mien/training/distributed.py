"""Lightning's DDP, for nodes that need not share a disk."""

import os
from typing import Any

import pytorch_lightning as lightning
import torch
from pytorch_lightning.strategies import DDPStrategy

from mien.errors import MienError


def is_first_process() -> bool:
    """Known from the environment, before Lightning has started the others."""
    return all(
        os.environ.get(name, "0") == "0"
        for name in ("RANK", "LOCAL_RANK", "NODE_RANK", "SLURM_PROCID")
    )


class DataParallel(DDPStrategy):
    def __init__(self, run: str) -> None:
        # Frozen layers and timm's spare ones get no gradient.
        super().__init__(find_unused_parameters=True)
        self._run = run

    def setup(self, trainer: lightning.Trainer) -> None:
        runs: list[str | None] = [None] * self.world_size
        torch.distributed.all_gather_object(runs, self._run)
        if len(set(runs)) > 1:
            raise MienError(
                f"The nodes disagree about the run: {runs}. Give each the same commit, params.yaml "
                "and data, and the same .resume folder or none."
            )
        super().setup(trainer)

    def save_checkpoint(
        self, checkpoint: dict[str, Any], filepath: Any, storage_options: Any = None
    ) -> None:
        if self.local_rank == 0:
            self.checkpoint_io.save_checkpoint(checkpoint, filepath)
