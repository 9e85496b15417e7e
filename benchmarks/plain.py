"""The baseline: a plain PyTorch loop in float32, with per-image transforms in a DataLoader."""

from collections.abc import Iterator
from typing import Any

import albumentations
import torch
from hydra.utils import instantiate

from mien.datasets.face_set import FaceSet
from mien.training.networks.base import FaceNetwork

BATCH_SIZE = 32
WARM_UP_STEPS = 300  # not in the paper, but without them half of its dense units fall silent


class PlainSet(torch.utils.data.Dataset[Any]):
    def __init__(self, faces: FaceSet, augment: dict[str, Any]) -> None:
        self.images, self.targets = faces.images, faces.targets
        rotation, shift, zoom = (augment[name] for name in ("rotation", "shift", "zoom"))
        self.alter = albumentations.Compose(
            [
                albumentations.HorizontalFlip(p=0.5 * augment["flip"]),
                albumentations.Affine(
                    (1 - zoom, 1 + zoom), (-shift, shift), rotate=(-rotation, rotation), p=1
                ),
                albumentations.RandomBrightnessContrast(p=float(augment["brightness"] > 0)),
                albumentations.CoarseDropout(p=augment["erase"]),
            ],
            seed=0,
        )

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, row: int) -> tuple[torch.Tensor, Any]:
        image = self.alter(image=self.images[row])["image"]
        return torch.from_numpy(image).permute(2, 0, 1) / 255, self.targets[row]


def plain_steps(network: FaceNetwork, faces: FaceSet, params: dict[str, Any]) -> Iterator[float]:
    """Train by the first paper's SGD, and after each step yield the epochs done."""
    batches = torch.utils.data.DataLoader(
        PlainSet(faces, params["augment"]), BATCH_SIZE, shuffle=True, drop_last=True
    )
    epochs = params["trainer"]["epochs"]
    loss = instantiate(
        params["loss"],
        classes=len(faces.classes),
        features=network.classifier.in_features,
        epochs=epochs,
        steps_per_epoch=len(batches),
    )
    device = network.classifier.weight.device
    loss.to(device)
    optimizer = torch.optim.SGD(network.parameters(), 0.01, momentum=0.9)
    warm_up = torch.optim.lr_scheduler.LinearLR(optimizer, 1 / WARM_UP_STEPS, 1, WARM_UP_STEPS)
    for epoch in range(epochs):
        for step, batch in enumerate(batches, start=1):
            images, targets = (part.to(device) for part in batch)
            optimizer.zero_grad()
            features = network.features(images)
            loss(network.classify(features), features, targets).backward()
            optimizer.step()
            warm_up.step()
            loss.after_step(features, targets, epoch + 1)
            yield epoch + step / len(batches)
