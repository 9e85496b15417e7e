"""Trained weights as a safetensors file, and starting a new network from them."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from hydra.utils import get_class, instantiate
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from mien.datasets.names import class_key
from mien.errors import MienError
from mien.faces.crops import Preprocessing
from mien.files import replacing
from mien.training.networks.base import FaceNetwork

FORMAT_VERSION = 2
_OWN_NETWORK = re.compile(r"mien\.training\.networks\.(\w+)\.(?i:\1)")


def build_network(
    settings: Mapping[str, Any], classes: int, shape: Sequence[int], blank: bool = False
) -> FaceNetwork:
    """`blank` is for a network whose weights are about to be replaced: nothing is downloaded."""
    chosen = _offline(settings) if blank else dict(settings)
    factory = instantiate(chosen, _partial_=True, _convert_="all")
    network: FaceNetwork = factory(classes=classes, size=shape[0], channels=shape[2])
    return network


@dataclass(frozen=True)
class Weights:
    tensors: dict[str, Tensor]
    classes: list[str]
    network: dict[str, Any]
    """The settings that built the network. They never reach Hydra, which would run any code."""
    seen: str
    preprocessing: Preprocessing | None = None
    """Format 1 lacks it."""

    def save(self, path: Path) -> None:
        info = {
            "format": FORMAT_VERSION,
            "classes": self.classes,
            "network": self.network,
            "seen": self.seen,
            "preprocessing": self.preprocessing and asdict(self.preprocessing),
        }
        tensors = {name: tensor.contiguous() for name, tensor in self.tensors.items()}
        with replacing(path) as scratch:
            scratch.write_bytes(save(tensors, {"mien": json.dumps(info)}))

    @staticmethod
    def load(path: Path) -> Weights:
        try:
            with safe_open(path, "pt") as stored:
                info = json.loads((stored.metadata() or {})["mien"])
                names = stored.keys()
                tensors = {name: stored.get_tensor(name) for name in names}
        except (SafetensorError, KeyError) as error:
            raise MienError(
                f"{path} is not a weights.safetensors written by mien's train stage."
            ) from error
        if (version := info.pop("format")) not in (1, FORMAT_VERSION):
            raise MienError(f"{path} has format {version}, which needs a newer mien.")
        stated = info.pop("preprocessing", None)
        return Weights(tensors, **info, preprocessing=stated and Preprocessing(**stated))

    def restore(self, settings: Mapping[str, Any], shape: Sequence[int]) -> FaceNetwork:
        if settings != self.network:
            raise MienError("The trained weights are not those of this model. Run `dvc repro`.")
        network = build_network(settings, len(self.classes), shape, blank=True)
        network.load_state_dict(self.tensors)
        return network

    def rebuild(self, shape: Sequence[int]) -> FaceNetwork:
        """From the file's own settings, which may name only one of mien's networks."""
        options = dict(self.network)
        if not _OWN_NETWORK.fullmatch(target := options.pop("_target_")):
            raise MienError(f"{target} is not one of mien's networks. Name its model.onnx instead.")
        network: FaceNetwork = get_class(target)(
            **_offline(options), classes=len(self.classes), size=shape[0], channels=shape[2]
        )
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


def _offline(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {**settings, **({"pretrained": False} if "pretrained" in settings else {})}


def _fits(stored: Tensor, wanted: Tensor) -> bool:
    from_grey = (
        stored.ndim == 4
        and wanted.shape == (stored.shape[0], 3, *stored.shape[2:])
        and stored.shape[1] == 1
    )
    return from_grey or stored.shape == wanted.shape
