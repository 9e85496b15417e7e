"""Trained weights as a safetensors file, and starting a new network from them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from hydra.utils import instantiate
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from mien.datasets.names import class_key
from mien.errors import MienError
from mien.files import replacing
from mien.training.networks.base import FaceNetwork

FORMAT_VERSION = 1


def build_network(
    settings: Mapping[str, Any], classes: int, shape: Sequence[int], blank: bool = False
) -> FaceNetwork:
    """`blank` is for a network whose weights are about to be replaced: nothing is downloaded."""
    offline = {"pretrained": False} if blank and "pretrained" in settings else {}
    factory = instantiate({**settings, **offline}, _partial_=True, _convert_="all")
    network: FaceNetwork = factory(classes=classes, size=shape[0], channels=shape[2])
    return network


@dataclass(frozen=True)
class Weights:
    tensors: dict[str, Tensor]
    classes: list[str]
    network: dict[str, Any]
    """The settings that built the network. They are shown, never run."""
    seen: str

    def save(self, path: Path) -> None:
        info = {
            "format": FORMAT_VERSION,
            "classes": self.classes,
            "network": self.network,
            "seen": self.seen,
        }
        tensors = {name: tensor.contiguous() for name, tensor in self.tensors.items()}
        with replacing(path) as scratch:
            scratch.write_bytes(save(tensors, {"mien": json.dumps(info)}))

    @staticmethod
    def load(path: Path) -> "Weights":
        try:
            with safe_open(path, "pt") as stored:
                info = json.loads((stored.metadata() or {})["mien"])
                names = stored.keys()
                tensors = {name: stored.get_tensor(name) for name in names}
        except (SafetensorError, KeyError) as error:
            raise MienError(
                f"{path} is not a weights.safetensors written by mien's train stage."
            ) from error
        if (version := info.pop("format")) != FORMAT_VERSION:
            raise MienError(f"{path} has format {version}, which needs a newer mien.")
        return Weights(tensors, **info)

    def restore(self, settings: Mapping[str, Any], shape: Sequence[int]) -> FaceNetwork:
        if settings != self.network:
            raise MienError("The trained weights are not those of this model. Run `dvc repro`.")
        network = build_network(settings, len(self.classes), shape, blank=True)
        network.load_state_dict(self.tensors)
        return network

    @torch.no_grad()
    def start(self, network: FaceNetwork, classes: Sequence[str]) -> None:
        """Copy into a network. Known classes keep their part of the classifier; new ones start blank."""
        state = network.state_dict()
        shared = {
            name: tensor
            for name, tensor in self.tensors.items()
            if not name.startswith("classifier.")
        }
        if len(shared) != len(state) - 2 or not all(
            name in state and _fits(tensor, state[name]) for name, tensor in shared.items()
        ):
            raise MienError(
                f"trainer.start_from holds another network: {self.network}. Choose that model, or "
                "train from scratch with -S trainer.start_from=null"
            )
        for name, tensor in shared.items():
            # A filter for grey is shared out among the colours, which keeps its response.
            state[name].copy_(
                tensor.float() * (tensor.numel() / state[name].numel())
                if tensor.ndim == 4
                else tensor
            )
        known = [class_key(name) for name in self.classes]
        for name in ("classifier.weight", "classifier.bias"):
            for row, key in enumerate(map(class_key, classes)):
                state[name][row] = self.tensors[name][known.index(key)] if key in known else 0


def _fits(stored: Tensor, wanted: Tensor) -> bool:
    from_grey = (
        stored.ndim == 4
        and wanted.shape == (stored.shape[0], 3, *stored.shape[2:])
        and stored.shape[1] == 1
    )
    return from_grey or stored.shape == wanted.shape
