"""The makers' files of the pretrained pack, rewritten as TFLite.

These read the pinned files only, whose checksums were verified: they are not general converters.
"""

from collections.abc import Callable

import onnx

from edge.nets import openvino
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


CONVERTERS: dict[str, Callable[..., bytes]] = {
    "yunet-onnx": yunet_from_onnx,
    "openvino-embedder": openvino.embedder,
    "openvino-ssd": openvino.detector,
}
