"""Intel's pinned models, from OpenVINO's XML graph and its weights, rewritten as TFLite."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
from ai_edge_litert.schema_py_generated import ActivationFunctionType

from edge.arrays import Array
from edge.nets.graph import Graph

# A kernel with this many weights is kept as int8, which is smaller and, from there on, quicker.
NARROW_EMBEDDER, NARROW_DETECTOR = 4_000, 20_000
_TYPES = {"f16": "<f2", "i32": "<i4", "i64": "<i8"}
_RECTIFIERS = {"ReLU": ActivationFunctionType.RELU, "Clamp": ActivationFunctionType.RELU6}


class _Layer(NamedTuple):
    id: str
    kind: str
    given: dict[str, str]
    inputs: list[str]
    shape: list[int]  # of its result

    def numbers(self, key: str) -> list[Any]:
        parts = self.given[key].split(",")
        return [float(part) if "." in part else int(part) for part in parts]


def embedder(xml: bytes, blob: bytes) -> bytes:
    model = _Model(xml, blob)
    (result,) = model.of_kind("Result")
    _narrow(model.translate(until=result), NARROW_EMBEDDER)
    return model.graph.serialize({"embedding": model.made[result.inputs[0]]})


def detector(xml: bytes, blob: bytes) -> bytes:
    """An SSD with one class, cut at its heads. Each anchor becomes a grid of its own, and its
    decoding goes into the head's weights."""
    model = _Model(xml, blob)
    heads = [model.layers[each.inputs[0]] for each in model.of_kind("Transpose")]
    priors = list(model.of_kind("PriorBoxClustered"))
    graph, scores, boxes = model.translate(until=priors[0], but=heads), [], []
    for prior, box_head, class_head in zip(priors, heads[:2], heads[2:], strict=True):
        stride, variance = prior.numbers("step")[0], np.array(prior.numbers("variance"))
        sizes = np.transpose([prior.numbers("width"), prior.numbers("height")]) / stride
        for anchor, size in enumerate(sizes):
            x, weights, bias = model.head(box_head, anchor, 4)
            gain, offset = variance * [*size, 1, 1], [0.5, 0.5, *np.log(size)]
            x = graph.conv(x, weights * gain[:, None, None, None], bias * gain + offset)
            boxes.append(graph.rows(x, 4))
            x, weights, bias = model.head(class_head, anchor, 2)  # a person, then background
            x = graph.conv(x, weights[:1] - weights[1:], bias[:1] - bias[1:])
            scores.append(graph.rows(graph.op("LOGISTIC", [x]), 1))
    _narrow(graph, NARROW_DETECTOR)
    outputs = {"scores": scores, "boxes": boxes}
    return graph.serialize({name: graph.concatenate(rows, 0) for name, rows in outputs.items()})


def _narrow(graph: Graph, least_weights: int) -> None:
    for name, operator in graph.operators:
        if name == "CONV_2D" and graph.constants[operator.inputs[1]].size >= least_weights:
            graph.narrow(operator.inputs[1])


class _Model:
    def __init__(self, xml: bytes, blob: bytes) -> None:
        root = ElementTree.fromstring(xml)
        feeds: dict[str, list[str]] = {}
        for link in sorted(root.iter("edge"), key=lambda link: int(link.attrib["to-port"])):
            feeds.setdefault(link.attrib["to-layer"], []).append(link.attrib["from-layer"])
        self.layers: dict[str, _Layer] = {}
        for layer in root.iter("layer"):
            given = {key: text for data in layer.findall("data") for key, text in data.items()}
            id = layer.attrib["id"]
            shape = [int(dim.text or 0) for dim in layer.findall("output/port[1]/dim")]
            self.layers[id] = _Layer(id, layer.attrib["type"], given, feeds.get(id, []), shape)
        self._blob = blob
        self.graph = Graph(*next(self.of_kind("Parameter")).shape[2:])
        self.made: dict[str, int] = {}  # the tensor that stands for each layer's result
        self._values: dict[str, Array] = {}
        self._biases: dict[str, Array] = {}  # of convolutions: a following Add is folded into one

    def of_kind(self, kind: str) -> Iterator[_Layer]:
        return (layer for layer in self.layers.values() if layer.kind == kind)

    def translate(self, until: _Layer, but: list[_Layer] | None = None) -> Graph:
        """`but` holds the Adds that end heads, which are left out with their convolutions."""
        skipped = {id for layer in but or [] for id in (layer.id, layer.inputs[0])}
        for layer in self.layers.values():
            if layer is until:
                break
            if layer.kind == "Const":
                kind = np.dtype(_TYPES[layer.given["element_type"]])
                count, offset = int(layer.given["size"]) // kind.itemsize, layer.given["offset"]
                value = np.frombuffer(self._blob, kind, count, int(offset))
                self._values[layer.id] = value.reshape(layer.shape)
            elif layer.kind == "Convert":
                self._values[layer.id] = self._values[layer.inputs[0]]
            elif layer.kind == "Parameter":
                self.made[layer.id] = self.graph.input
            elif layer.id in skipped or layer.kind == "ShapeOf":
                continue
            elif any(id in self.made for id in layer.inputs):  # the rest is shape arithmetic
                self.made[layer.id] = self._operator(layer)
        return self.graph

    def head(self, add: _Layer, anchor: int, width: int) -> tuple[int, Array, Array]:
        """A head's input, and the weights and the bias of one anchor."""
        x, weights = self.layers[add.inputs[0]].inputs
        rows = slice(anchor * width, (anchor + 1) * width)
        bias = self._values[add.inputs[1]].ravel()
        return self.made[x], self._values[weights][rows].astype("f4"), bias[rows].astype("f4")

    def _operator(self, layer: _Layer) -> int:
        graph, (first, second) = self.graph, [*layer.inputs, ""][:2]
        x, value = self.made[first], self._values.get(second)
        match layer.kind:
            case "Convolution" | "GroupConvolution":
                assert value is not None
                return self._convolution(layer, x, value)
            case "Add" if first in self._biases and value is not None:
                self._biases[first] += value.ravel()
                return x
            case "Add" | "Multiply":
                other = self.made[second] if value is None else graph.constant(value.ravel())
                return (graph.multiply if layer.kind == "Multiply" else graph.add)(x, other)
            case "ReLU" | "Clamp":  # each follows an operator that can do it
                (source,) = (op for _, op in graph.operators if op.outputs == [x])
                source.builtinOptions.fusedActivationFunction = _RECTIFIERS[layer.kind]
                return x
            case "PReLU":
                slope = self._values[second].item()
                return graph.op("LEAKY_RELU", [x], "LeakyReluOptions", alpha=slope)
            case "AvgPool":
                return graph.pool("AVERAGE", x, layer.numbers("kernel")[0])
            case "Sigmoid":
                return graph.op("LOGISTIC", [x])
        raise AssertionError(layer.kind)

    def _convolution(self, layer: _Layer, x: int, weights: Array) -> int:
        weights = weights.reshape(-1, *weights.shape[-3:])
        stride, pad = layer.numbers("strides")[0], layer.numbers("pads_begin")[0]
        depthwise = layer.kind == "GroupConvolution"
        x = self.graph.conv(
            x, weights, np.zeros(len(weights)), stride=stride, pad=pad, depthwise=depthwise
        )
        self._biases[layer.id] = self.graph.constants[self.graph.operators[-1][1].inputs[2]]
        return x
