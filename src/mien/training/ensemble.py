"""Several finished models as one ONNX graph."""

from collections.abc import Sequence

import numpy as np
import onnx
from onnx import compose, helper, numpy_helper

from mien.inference.model_file import INPUT


def average_models(models: Sequence[onnx.ModelProto]) -> onnx.ModelProto:
    """The logarithm of their mean probabilities, which can be calibrated like any logits."""
    first = models[0]
    members = [
        compose.add_prefix_graph(model.graph, f"member{number}/")
        for number, model in enumerate(models)
    ]
    nodes = [helper.make_node("Identity", [INPUT], [member.input[0].name]) for member in members]
    nodes += [node for member in members for node in member.node]
    nodes += [
        helper.make_node("Mean", [member.output[0].name for member in members], ["mean"]),
        helper.make_node("Max", ["mean", "least"], ["positive"]),
        helper.make_node("Log", ["positive"], ["logits"]),
    ]
    weights = [tensor for member in members for tensor in member.initializer]
    weights.append(numpy_helper.from_array(np.array(1e-30, np.float32), "least"))
    output = helper.make_value_info("logits", first.graph.output[0].type)
    graph = helper.make_graph(nodes, "ensemble", first.graph.input, [output], weights)
    return helper.make_model(graph, ir_version=first.ir_version, opset_imports=first.opset_import)
