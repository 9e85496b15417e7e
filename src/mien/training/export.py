"""From trained weights to one self-describing, checked ONNX file."""

import logging
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn
from torch.utils.flop_counter import FlopCounterMode

from mien.datasets.face_set import FaceSet
from mien.datasets.signatures import join_records
from mien.errors import MienError
from mien.evaluation.calibration import fit_temperature
from mien.faces.crops import Preprocessing
from mien.files import replacing
from mien.inference.model_file import (
    INFO_KEY,
    INPUT,
    OUTPUT,
    SEEN_KEY,
    ModelFile,
    ModelInfo,
    Network,
)
from mien.training.ensemble import average_models
from mien.training.networks.base import FaceNetwork, as_input
from mien.training.other_models import require_preprocessing

_CHECKED_FACES = 64
_RANGE_FACES = 512
_LEAST_AGREEMENT = 0.9


class _FromBytes(nn.Module):
    """Averages the logits of a face, its mirror image, and two corner crops of each."""

    def __init__(self, network: FaceNetwork, views: int) -> None:
        super().__init__()
        if views not in (1, 2, 6):
            raise MienError(f"export.views is 1, 2 or 6, not {views}.")
        self.network, self.views = network, views

    def forward(self, faces: Tensor) -> Tensor:
        pixels = as_input(faces)
        if self.views == 1:
            return self.network.forward(pixels)
        if self.views == 6:
            size = pixels.shape[-1]
            trim = size // 16
            corners = torch.cat([pixels[..., :-trim, :-trim], pixels[..., trim:, trim:]])
            pixels = torch.cat([pixels, nn.functional.interpolate(corners, size, mode="bilinear")])
        logits = self.network.forward(torch.cat([pixels, pixels.flip(3)]))
        return logits.view(self.views, -1, logits.shape[1]).mean(dim=0)


def export(
    network: FaceNetwork,
    train: FaceSet,
    validation: FaceSet,
    path: Path,
    *,
    name: str,
    preprocessing: Preprocessing,
    views: int,
    quantise: bool,
    prior_correction: float,
    seen: str,
    origin: dict[str, Any],
    ensemble: Sequence[ModelFile] = (),
) -> ModelInfo:
    for member in ensemble:
        require_preprocessing(member.path.name, member.info.preprocessing, preprocessing)
    with torch.no_grad():
        # Logit adjustment (Menon et al., 2021): takes out part of the training set's class mix.
        log_prior = torch.from_numpy(train.targets).mean(dim=0).log()
        network.classifier.bias.sub_(log_prior - log_prior.mean(), alpha=prior_correction)
    whole = _FromBytes(network, views).eval()
    held_out = validation.take(~validation.leaked)
    sample = held_out.images[:_CHECKED_FACES]
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        expected = whole(torch.from_numpy(sample)).numpy()

    network.prepare_for_export()
    model = _trace(whole, preprocessing)
    error = np.abs(Network(model.SerializeToString())(sample) - expected).max()
    if not error <= 1e-3 * max(np.abs(expected).max(), 1):
        raise MienError(
            f"The exported logits differ from the network's by {error:.2g}. No file was written."
        )
    if quantise:
        model = _quantise(model, np.random.default_rng(0).permutation(train.images)[:_RANGE_FACES])
    logits = Network(model.SerializeToString())(held_out.images)
    # A near tie may fall either way in 8 bits; a clear winner must not.
    chosen = expected[np.arange(len(sample)), logits[: len(sample)].argmax(axis=1)]
    if (chosen > expected.max(axis=1) - 0.1).mean() < _LEAST_AGREEMENT:
        raise MienError("In 8 bits this network gives other answers. Set export.quantise=false.")
    if ensemble:
        _finish_with_probabilities(model, fit_temperature(logits, held_out.labels))
        model = average_models([model, *(onnx.load(member.path) for member in ensemble)])
        logits = Network(model.SerializeToString())(held_out.images)

    info = ModelInfo(
        name=name,
        classes=train.classes.tolist(),
        preprocessing=preprocessing,
        temperature=fit_temperature(logits, held_out.labels),
        views=views,
        quantised=quantise,
        parameters=sum(parameter.numel() for parameter in network.parameters())
        + sum(member.info.parameters for member in ensemble),
        multiply_adds=counter.get_total_flops() // (2 * len(sample))
        + sum(member.info.multiply_adds for member in ensemble),
        origin=origin,
    )
    _finish_with_probabilities(model, info.temperature)
    seen = join_records(seen, *(member.seen for member in ensemble))
    helper.set_model_props(model, {INFO_KEY: info.to_json(), SEEN_KEY: seen})
    onnx.checker.check_model(model)
    with replacing(path) as scratch:
        scratch.write_bytes(model.SerializeToString())
    return info


def _trace(whole: nn.Module, preprocessing: Preprocessing) -> onnx.ModelProto:
    with _quiet():
        program = torch.onnx.export(
            whole,
            (torch.zeros(2, *preprocessing.shape, dtype=torch.uint8),),
            input_names=[INPUT],
            output_names=["logits"],
            dynamic_shapes=({0: "N"},),
            opset_version=18,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    # The exporter's notes hold stack traces, with this machine's paths.
    for part in (
        graph,
        *graph.node,
        *graph.value_info,
        *graph.input,
        *graph.output,
        *graph.initializer,
    ):
        part.ClearField("metadata_props")
    return model


def _quantise(model: onnx.ModelProto, images: np.ndarray) -> onnx.ModelProto:
    from onnxruntime import quantization

    class Batches(quantization.CalibrationDataReader):  # type: ignore[misc]
        remaining = iter(np.array_split(images, len(images) // 32 + 1))

        def get_next(self) -> dict[str, np.ndarray] | None:
            return next(({INPUT: batch} for batch in self.remaining), None)

    with tempfile.TemporaryDirectory() as folder, _quiet():
        path = Path(folder, "quantised.onnx")
        quantization.quantize_static(
            model,
            path,
            Batches(),
            op_types_to_quantize=["Conv", "Relu", "MaxPool", "Add"],
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
            # Seven-bit weights: eight would overflow on x86 processors without VNNI.
            reduce_range=True,
        )
        return onnx.load(path)


def _finish_with_probabilities(model: onnx.ModelProto, temperature: float) -> None:
    graph = model.graph
    graph.initializer.append(
        numpy_helper.from_array(np.array(temperature, np.float32), "temperature")
    )
    graph.node.append(
        helper.make_node("Div", [graph.output[0].name, "temperature"], ["calibrated"])
    )
    graph.node.append(helper.make_node("Softmax", ["calibrated"], [OUTPUT], axis=1))
    graph.output[0].name = OUTPUT


@contextmanager
def _quiet() -> Iterator[None]:
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
