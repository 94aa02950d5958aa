"""Full int8 quantisation of a graph after training, by TFLite's scheme."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from edge.arrays import Array, Image
from edge.nets.graph import Graph

CLIPPED_SHARE = 2e-5  # of a tensor's values, at each end
MAX_LOGIT = 8.0
_KEEP_SCALE = {"PAD", "RESHAPE", "CONCATENATION", "DEPTH_TO_SPACE", "AVERAGE_POOL_2D"}


def quantise(graph: Graph, outputs: dict[str, int], samples: list[Image]) -> bytes:
    """The graph must begin by adding -128 to its input, which is exact in int8."""
    ranges = _ranges(graph, graph.serialize(outputs), samples)
    levels = {graph.input: (1.0, -128)}
    for name, operator in graph.operators:
        (result,), (x, *others) = operator.outputs, operator.inputs
        if name in _KEEP_SCALE:
            levels[result] = levels[x]
        elif name == "LOGISTIC":
            levels[x], levels[result] = _levels(-MAX_LOGIT, MAX_LOGIT), (1 / 256, -128)
        elif x == graph.input:
            levels[result] = levels[others[0]] = (1.0, 0)
            graph.constants[others[0]] = graph.constants[others[0]].astype("i1")
        else:
            levels[result] = _levels(*ranges[result])
        if name == "CONV_2D":
            _quantise_kernel(graph, levels[x][0], *others)
    for index, (scale, zero) in levels.items():
        graph.tensors[index].type = schema.TensorType.INT8
        graph.set_levels(index, np.array([scale]), zero)
    return graph.serialize(outputs)


def _ranges(graph: Graph, model: bytes, samples: list[Image]) -> dict[int, Array]:
    net = Interpreter(
        model_content=model,
        experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
        experimental_preserve_all_tensors=True,
    )
    net.resize_tensor_input(graph.input, [len(samples), *samples[0].shape])
    net.allocate_tensors()
    net.set_tensor(graph.input, np.array(samples, "f4"))
    net.invoke()
    results = [operator.outputs[0] for _, operator in graph.operators]
    ends = (CLIPPED_SHARE, 1 - CLIPPED_SHARE)
    return {index: np.quantile(net.get_tensor(index), ends) for index in results}


def _levels(low: float, high: float) -> tuple[float, int]:
    low, high = min(low, 0), max(high, 1e-6)
    scale = (high - low) / 255
    return scale, round(-128 - low / scale)


def _quantise_kernel(graph: Graph, input_scale: float, kernel: int, bias: int) -> None:
    scales = graph.narrow(kernel) * input_scale
    graph.constants[bias] = np.rint(graph.constants[bias] / scales).astype("i4")
    graph.set_levels(bias, scales, 0)
