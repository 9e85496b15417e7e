"""Batches straight from a face set held in device memory, with no workers and no copying."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pytorch_lightning as lightning
import torch
from torch import Tensor

from mien.datasets.face_set import FaceSet
from mien.training.augment import Augment
from mien.training.networks.base import as_input
from mien.training.settings import TrainerSettings
from mien.training.teachers import Teachers

Batch = tuple[Tensor, Tensor]
_GPU_PIXELS = 2**22


def seed_for(*parts: int) -> int:
    return int(np.random.SeedSequence(parts).generate_state(1)[0])


def steps_per_epoch(count: int, settings: TrainerSettings) -> int:
    return max(count // settings.batch_size, 1)


class _TrainingBatches:
    """An epoch depends only on the seed and its number, so a resumed run repeats an unbroken one."""

    def __init__(self, data: FaceData, trainer: lightning.Trainer) -> None:
        self.data, self.trainer = data, trainer
        self.images, self.targets = _on_device(data.train, trainer)

    def __len__(self) -> int:
        return steps_per_epoch(len(self.images), self.data.settings)

    def __iter__(self) -> Iterator[Batch]:
        settings, epoch, device = self.data.settings, self.trainer.current_epoch, self.images.device
        generator = torch.Generator(device).manual_seed(seed_for(self.data.seed, epoch))
        order = torch.randperm(len(self.images), generator=generator, device=device)
        batch_size = min(settings.batch_size, len(order) - len(order) % settings.processes)
        generator.manual_seed(seed_for(self.data.seed, epoch, self.trainer.global_rank + 1))
        rows = order[: len(self) * batch_size].view(len(self), batch_size)
        shards = rows[:, self.trainer.global_rank :: settings.processes]
        for group in shards.split(_batches_at_once(self.images, shards.shape[1])):
            yield from self._prepare(group, generator)

    def _prepare(self, rows: Tensor, generator: torch.Generator) -> Iterator[Batch]:
        """One batch for each row of face numbers."""
        faces, targets = self.images[rows], self.targets[rows]
        if self.data.settings.consistency:
            faces, targets = torch.cat([faces, faces.flip(3)], dim=1), targets.repeat(1, 2, 1)
        pixels = self.data.augment(as_input(faces.flatten(0, 1)), generator)
        if self.data.teachers:
            scores = self.data.teachers(pixels).view_as(targets)
            targets = targets.lerp(scores, self.data.settings.teacher_share)
        return zip(pixels.chunk(len(rows)), targets, strict=True)


def _batches_at_once(images: Tensor, batch_size: int) -> int:
    """A GPU takes hardly longer over thousands of small faces than over a few."""
    return max(_GPU_PIXELS // (batch_size * images[0].numel()), 1) if images.is_cuda else 1


class _ValidationBatches:
    def __init__(self, faces: FaceSet, batch_size: int, trainer: lightning.Trainer) -> None:
        images, targets = _on_device(faces, trainer)
        # A quarter as many, because these go through the network together.
        size = batch_size * max(_batches_at_once(images, batch_size) // 4, 1)
        self.images, self.targets = images.split(size), targets.split(size)

    def __len__(self) -> int:
        return len(self.images)

    def __iter__(self) -> Iterator[Batch]:
        return zip(map(as_input, self.images), self.targets, strict=True)


def _on_device(faces: FaceSet, trainer: lightning.Trainer) -> Batch:
    device = trainer.strategy.root_device
    return torch.from_numpy(faces.images).to(device), torch.from_numpy(faces.targets).to(device)


class FaceData(lightning.LightningDataModule):
    trainer: lightning.Trainer

    def __init__(
        self,
        train: FaceSet,
        validation: FaceSet,
        augment: Augment,
        settings: TrainerSettings,
        seed: int,
        teachers: Teachers | None,
    ) -> None:
        super().__init__()
        self.teachers = teachers
        self.train, self.augment, self.settings, self.seed = train, augment, settings, seed
        self.validation = validation.take(~validation.leaked)

    def train_dataloader(self) -> Any:
        return _TrainingBatches(self, self.trainer)

    def val_dataloader(self) -> Any:
        # Every process scores all of it, so that all reach the same decisions without talking.
        return _ValidationBatches(self.validation, self.settings.batch_size, self.trainer)
