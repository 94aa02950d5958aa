"""The makers' files of the pretrained pack, rewritten as TFLite.

These read the pinned files only, whose checksums were verified: they are not general converters.
"""

from collections.abc import Callable
from xml.etree import ElementTree

import numpy as np
import onnx

from edge.arrays import Array
from edge.nets.graph import Graph


def yunet_from_onnx(data: bytes) -> bytes:
    """YuNet, with its twelve heads gathered into the three outputs of a face detector."""
    source = onnx.load_from_string(data).graph
    weights = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in source.initializer}
    rectified = {node.input[0] for node in source.node if node.op_type == "Relu"}
    graph = Graph(32, 32)
    made = {source.input[0].name: graph.input}
    for node in source.node:
        if node.op_type in ("Constant", "Shape", "Gather", "Unsqueeze", "Concat"):
            continue  # shape arithmetic, which `rows` below replaces
        x = made[node.input[0]]
        given = {item.name: onnx.helper.get_attribute_value(item) for item in node.attribute}
        match node.op_type:
            case "Conv":
                x = graph.conv(
                    x,
                    weights[node.input[1]],
                    weights[node.input[2]],
                    stride=given["strides"][0],
                    pad=given["pads"][0],
                    depthwise=given["group"] > 1,
                    relu=node.output[0] in rectified,
                )
            case "MaxPool":
                x = graph.pool("MAX", x, given["strides"][0])
            case "Resize":
                x = graph.double(x)
            case "Add":
                x = graph.add(x, made[node.input[1]])
            case "Sigmoid":
                x = graph.op("LOGISTIC", [x])
        made[node.output[0]] = x  # Relu is fused; Transpose and Reshape leave channels last as is

    def head(name: str, width: int) -> int:
        levels = [graph.rows(made[f"{name}_{stride}"], width) for stride in (8, 16, 32)]
        return graph.concatenate(levels, axis=0)

    scores = graph.op("SQRT", [graph.multiply(head("cls", 1), head("obj", 1))])
    return graph.serialize({"scores": scores, "boxes": head("bbox", 4), "points": head("kps", 10)})


def embedder_from_openvino(xml: bytes, blob: bytes) -> bytes:
    """An Intel embedder, from OpenVINO's XML graph and its half-precision weights."""
    root = ElementTree.fromstring(xml)
    feeds: dict[str, list[str]] = {}
    for link in sorted(root.iter("edge"), key=lambda link: int(link.attrib["to-port"])):
        feeds.setdefault(link.attrib["to-layer"], []).append(link.attrib["from-layer"])
    values: dict[str, Array] = {}
    made: dict[str, int] = {}
    biases: dict[str, Array] = {}  # of convolutions, by layer: a following Add is folded into one
    for layer in root.iter("layer"):
        name, kind = layer.attrib["id"], layer.attrib["type"]
        given = {key: text for data in layer.findall("data") for key, text in data.attrib.items()}
        first, second = [*feeds.get(name, []), "", ""][:2]
        if kind == "Parameter":
            graph = Graph(*_numbers(given["shape"])[2:])
            made[name] = graph.input
        elif kind == "Const":
            half = np.frombuffer(blob, "<f2", int(given["size"]) // 2, int(given["offset"]))
            values[name] = half.reshape(_numbers(given["shape"]))
        elif kind == "Convert":
            values[name] = values[first]
        elif kind in ("Convolution", "GroupConvolution"):
            weights = values[second].reshape(-1, *values[second].shape[-3:])
            made[name] = graph.conv(
                made[first],
                weights,
                np.zeros(len(weights)),
                stride=_numbers(given["strides"])[0],
                pad=_numbers(given["pads_begin"])[0],
                depthwise=kind == "GroupConvolution",
            )
            biases[name] = graph.constants[graph.operators[-1][1].inputs[2]]
        elif kind == "Add" and first in biases and second in values:
            biases[first] += values[second].ravel()
            made[name] = made[first]
        elif kind in ("Add", "Multiply"):
            other = made[second] if second in made else graph.constant(values[second].ravel())
            made[name] = (graph.add if kind == "Add" else graph.multiply)(made[first], other)
        elif kind == "PReLU":
            slope = values[second].item()
            made[name] = graph.op("LEAKY_RELU", [made[first]], "LeakyReluOptions", alpha=slope)
        elif kind == "AvgPool":
            made[name] = graph.pool("AVERAGE", made[first], _numbers(given["kernel"])[0])
        elif kind == "Sigmoid":
            made[name] = graph.op("LOGISTIC", [made[first]])
        elif kind == "Result":
            result = made[first]
    return graph.serialize({"embedding": result})


def _numbers(text: str) -> list[int]:
    return [int(part) for part in text.split(",")]


CONVERTERS: dict[str, Callable[..., bytes]] = {
    "yunet-onnx": yunet_from_onnx,
    "openvino-embedder": embedder_from_openvino,
}
