"""The ONNX file that carries a network and all that prediction needs to know about it."""

import json
import os
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mien.errors import MienError
from mien.faces.crops import Preprocessing
from mien.faces.images import Pixels
from mien.inference.locations import locate_model
from mien.parallel import core_count, map_in_threads
from mien.runtime import open_session

FORMAT_VERSION = 1
INFO_KEY, SEEN_KEY = "mien", "mien.seen"
INPUT, OUTPUT = "faces", "scores"

Scores = NDArray[np.float32]
_PIXELS_PER_BATCH = 32 * 48 * 48  # keeps a batch's activations in the cache


@dataclass(frozen=True)
class ModelInfo:
    name: str
    classes: list[str]
    preprocessing: Preprocessing
    temperature: float
    """Already applied inside the graph."""
    views: int
    """How many versions of each face the graph averages."""
    quantised: bool
    parameters: int
    multiply_adds: int
    """For one face, all views included."""
    origin: dict[str, Any]

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT_VERSION, **asdict(self)})

    @classmethod
    def from_json(cls, text: str) -> ModelInfo:
        fields = json.loads(text)
        if (version := fields.pop("format")) != FORMAT_VERSION:
            raise MienError(f"This model file has format {version}, which needs a newer mien.")
        return cls(**{**fields, "preprocessing": Preprocessing(**fields["preprocessing"])})


class Network:
    """An ONNX graph from faces to one row of numbers each. May be shared between threads."""

    def __init__(self, graph: bytes, threads: int = 1) -> None:
        self._session = open_session(graph, threads)

    @property
    def metadata(self) -> dict[str, str]:
        return dict(self._session.get_modelmeta().custom_metadata_map)

    def __call__(self, faces: Pixels) -> Scores:
        step = max(_PIXELS_PER_BATCH // (faces.shape[1] * faces.shape[2]), 1)
        if len(faces) <= step:
            return self._run(faces)
        # Whole batches on separate cores scale better than one batch split across them.
        batches = (faces[start : start + step] for start in range(0, len(faces), step))
        return np.concatenate(list(map_in_threads(self._run, batches)))

    def _run(self, faces: Pixels) -> Scores:
        return np.asarray(self._session.run(None, {INPUT: faces})[0])


class ModelFile:
    def __init__(self, model: str | os.PathLike[str]) -> None:
        self.path = locate_model(model)
        graph = self.path.read_bytes()
        try:
            # Only a large network repays splitting one face across cores.
            self._network = Network(graph, threads=core_count() if len(graph) > 2**25 else 1)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise MienError(f"{self.path} is not a readable ONNX file: {error}") from error
        try:
            self.info = ModelInfo.from_json(self._network.metadata[INFO_KEY])
        except (KeyError, TypeError, ValueError) as error:
            raise MienError(
                f"{self.path} does not describe its classes and preprocessing ({error!r}). "
                "Use a file written by mien's export stage."
            ) from error

    @property
    def seen(self) -> str:
        """Signatures of the faces that this model or its parents were trained on."""
        return self._network.metadata.get(SEEN_KEY, "")

    def scores(self, faces: Pixels) -> Scores:
        """Calibrated probabilities for N×size×size×channels network inputs."""
        if not len(faces):
            return np.empty((0, len(self.info.classes)), np.float32)
        return self._network(faces)
