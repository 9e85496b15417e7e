"""The real-time paper's own network."""

from itertools import pairwise

from torch import nn

from mien.training.networks.base import FaceNetwork, dense_head, named, output_size


class Realtime(FaceNetwork):
    def __init__(self, classes: int, channels: int, size: int, dropout: float) -> None:
        # Pooling before ReLU gives the same values as the paper's order, for a quarter of the work.
        blocks = {
            f"block{number}": nn.Sequential(
                nn.BatchNorm2d(inputs),
                nn.Conv2d(inputs, outputs, 3, padding=1),
                nn.MaxPool2d(2),
                nn.ReLU(inplace=True),
            )
            for number, (inputs, outputs) in enumerate(
                pairwise([channels, 64, 128, 512, 512]), start=1
            )
        }
        body = named(**blocks)
        head = dense_head(
            output_size(body, channels, size), [256, 256], dropout, nn.Sigmoid, dropout_first=True
        )
        super().__init__(body, head, 256, classes, dropout)
