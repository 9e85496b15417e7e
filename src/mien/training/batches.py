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
from mien.training.other_models import Teachers
from mien.training.settings import TrainerSettings

Batch = tuple[Tensor, Tensor]


def seed_for(*parts: int) -> int:
    return int(np.random.SeedSequence(parts).generate_state(1)[0])


def steps_per_epoch(count: int, settings: TrainerSettings) -> int:
    return max(count // settings.batch_size, 1)


class _TrainingBatches:
    """An epoch depends only on the seed and its number, so a resumed run repeats an unbroken one."""

    def __init__(self, data: "FaceData", trainer: lightning.Trainer) -> None:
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
        for rows in order[: len(self) * batch_size].split(batch_size):
            shard = rows[self.trainer.global_rank :: settings.processes]
            pixels, targets = as_input(self.images[shard]), self.targets[shard]
            if settings.consistency:
                pixels, targets = torch.cat([pixels, pixels.flip(3)]), targets.repeat(2, 1)
            pixels = self.data.augment(pixels, generator)
            if self.data.teachers:
                targets = targets.lerp(self.data.teachers(pixels), settings.teacher_share)
            yield pixels, targets


class _ValidationBatches:
    def __init__(self, faces: FaceSet, batch_size: int, trainer: lightning.Trainer) -> None:
        self.images, self.targets = (
            tensor.split(batch_size) for tensor in _on_device(faces, trainer)
        )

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
