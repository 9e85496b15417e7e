"""The augmented-data paper's network: three convolutions under four dense layers."""

from itertools import pairwise

from torch import nn

from mien.training.networks.base import FaceNetwork, Standardise, dense_head, named, output_size


class Augmented(FaceNetwork):
    def __init__(self, classes: int, channels: int, size: int, dropout: float) -> None:
        blocks = {
            f"block{number}": nn.Sequential(
                nn.Conv2d(inputs, outputs, 3), nn.MaxPool2d(2), nn.ReLU(inplace=True)
            )
            for number, (inputs, outputs) in enumerate(pairwise([channels, 32, 64, 128]), start=1)
        }
        # On pixels between 0 and 1, the four dropouts drown the signal and it stays at chance.
        body = named(standardise=Standardise([0.5], [0.25]), **blocks)
        head = dense_head(output_size(body, channels, size), [750, 850, 850, 750], dropout)
        super().__init__(body, head, 750, classes, dropout)
        # Keras's initialisation. Under PyTorch's, the signal fades through seven unnormalised layers.
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:
                nn.init.xavier_uniform_(layer.weight)
                nn.init.zeros_(layer.bias)
