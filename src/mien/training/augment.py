"""Augmentation of a whole batch at once, on the device that holds it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mien.training.networks.base import as_faces, as_input

_JPEG_QUALITIES = 40, 96


@dataclass(frozen=True)
class Augment:
    """Strengths are the largest change either way; from `erase` on, they are probabilities."""

    flip: bool = False
    rotation: float = 0.0
    """Degrees."""
    shift: float = 0.0
    zoom: float = 0.0
    aspect: float = 0.0
    brightness: float = 0.0
    contrast: float = 0.0
    erase: float = 0.0
    blur: float = 0.0
    noise: float = 0.0
    jpeg: float = 0.0

    def __call__(self, pixels: Tensor, generator: torch.Generator) -> Tensor:
        """Alter N×C×H×W pixels between 0 and 1."""
        count, size = len(pixels), pixels.shape[-1]

        def spread(limit: float) -> Tensor:
            draw = torch.rand(count, generator=generator, device=pixels.device)
            return ((2 * draw - 1) * limit).view(-1, 1, 1, 1)

        def chosen(probability: float) -> Tensor:
            return spread(0.5) + 0.5 < probability

        angle, zoom, aspect = (
            spread(math.radians(self.rotation)),
            spread(self.zoom),
            spread(self.aspect),
        )
        wide = (zoom + aspect).exp() * (1 - 2 * chosen(0.5 * self.flip).float())
        tall = (zoom - aspect).exp()
        # Pixel centres from -1 to 1. Built by hand: autocast would round affine_grid's product.
        line = (2 * torch.arange(size, device=pixels.device) + 1) / size - 1
        across, down = line.view(1, 1, -1, 1), line.view(1, -1, 1, 1)
        x = wide * angle.cos() * across + (spread(2 * self.shift) - tall * angle.sin() * down)
        y = wide * angle.sin() * across + (spread(2 * self.shift) + tall * angle.cos() * down)
        pixels = functional.grid_sample(
            pixels, torch.cat([x, y], dim=3), padding_mode="border", align_corners=False
        )

        if self.blur:
            padded = functional.pad(pixels, (1, 1, 1, 1), mode="replicate")
            rows = padded[:, :, :-2] + padded[:, :, 1:-1] + padded[:, :, 2:]
            soft = (rows[..., :-2] + rows[..., 1:-1] + rows[..., 2:]) / 9
            pixels = pixels.lerp(soft, chosen(self.blur) * spread(1).abs())
        if self.noise:
            grain = torch.randn(pixels.shape, generator=generator, device=pixels.device)
            pixels = pixels + grain * chosen(self.noise) * spread(0.04)
        if self.jpeg and (rows := chosen(self.jpeg).flatten()).any():
            pixels[rows] = _through_jpeg(pixels[rows], generator)
        pixels = (pixels - 0.5) * (1 + spread(self.contrast)) + (0.5 + spread(self.brightness))
        if self.erase:
            rows = (line.view(-1, 1) - spread(1)).abs() < 0.3 + spread(0.15)
            columns = (line - spread(1)).abs() < 0.3 + spread(0.15)
            pixels = pixels.masked_fill(rows & (columns & chosen(self.erase)), 0.5)
        return pixels


def _through_jpeg(pixels: Tensor, generator: torch.Generator) -> Tensor:
    device = pixels.device
    qualities = torch.randint(*_JPEG_QUALITIES, [len(pixels)], generator=generator, device=device)
    faces = as_faces(pixels)
    for face, quality in zip(faces, qualities.tolist(), strict=True):
        _, encoded = cv2.imencode(".jpg", face, [cv2.IMWRITE_JPEG_QUALITY, quality])
        face[:] = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED)).reshape(face.shape)
    return as_input(torch.from_numpy(faces).to(device))
