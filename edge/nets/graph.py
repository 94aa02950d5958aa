"""A writer of small TFLite graphs: channels last, any input size."""

from collections.abc import Mapping, Sequence
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from edge.arrays import Array


def _table(kind: str, **fields: Any) -> Any:
    table = getattr(schema, f"{kind}T")()
    vars(table).update(fields)
    return table


def _pack(model: Any) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


class Graph:
    """Operators are added in running order. Each returns the index of its result tensor."""

    def __init__(self, height: int, width: int) -> None:
        self.tensors: list[Any] = []
        self.operators: list[tuple[str, Any]] = []
        self.constants: dict[int, Array] = {}
        self.input = self._tensor((1, height, width, 3))

    def constant(self, value: Array) -> int:
        index = self._tensor(value.shape)
        self.constants[index] = value.astype("f4" if value.dtype.kind == "f" else "i4")
        return index

    def conv(
        self,
        x: int,
        weights: Array,
        bias: Array,
        *,
        stride: int = 1,
        pad: int = 0,
        depthwise: bool = False,
        relu: bool = False,
    ) -> int:
        """`weights` are laid out as out, in, height, width."""
        same = stride == 1 and pad > 0 and weights.shape[2] == 2 * pad + 1
        if pad and not same:
            x = self.op("PAD", [x, self.constant(np.array([[0, 0], *[[pad, pad]] * 2, [0, 0]]))])
        weights = weights.transpose((1, 2, 3, 0) if depthwise else (0, 2, 3, 1))
        return self.op(
            "DEPTHWISE_CONV_2D" if depthwise else "CONV_2D",
            [x, self.constant(weights), self.constant(bias)],
            "DepthwiseConv2DOptions" if depthwise else "Conv2DOptions",
            padding=schema.Padding.SAME if same else schema.Padding.VALID,
            strideW=stride,
            strideH=stride,
            depthMultiplier=1,
            fusedActivationFunction=int(relu),
        )

    def pool(self, kind: str, x: int, size: int) -> int:
        """`kind` is MAX or AVERAGE; the windows do not overlap."""
        window = dict.fromkeys(("strideW", "strideH", "filterWidth", "filterHeight"), size)
        return self.op(
            f"{kind}_POOL_2D", [x], "Pool2DOptions", padding=schema.Padding.VALID, **window
        )

    def add(self, a: int, b: int, *, relu: bool = False) -> int:
        return self.op("ADD", [a, b], "AddOptions", fusedActivationFunction=int(relu))

    def multiply(self, a: int, b: int) -> int:
        return self.op("MUL", [a, b], "MulOptions")

    def concatenate(self, parts: Sequence[int], axis: int) -> int:
        return self.op("CONCATENATION", parts, "ConcatenationOptions", axis=axis)

    def double(self, x: int) -> int:
        """Nearest-neighbour enlargement. TFLite's own operator would fix the output's size."""
        copies = self.concatenate([x] * 4, axis=3)
        return self.op("DEPTH_TO_SPACE", [copies], "DepthToSpaceOptions", blockSize=2)

    def rows(self, x: int, width: int) -> int:
        """The same values as a matrix with `width` columns."""
        return self.op("RESHAPE", [x, self.constant(np.array([-1, width]))])

    def op(self, name: str, inputs: Sequence[int], options: str = "", **fields: Any) -> int:
        result = self._tensor(())
        operator = _table("Operator", inputs=list(inputs), outputs=[result])
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, options)
            operator.builtinOptions = _table(options, **fields)
        self.operators.append((name, operator))
        return result

    def narrow(self, kernel: int) -> Array:
        """Round a convolution's weights to int8. Returns each output channel's scale."""
        weights = self.constants[kernel]
        scales: Array = np.maximum(abs(weights).max((1, 2, 3)), 1e-4) / 127
        self.constants[kernel] = np.rint(weights / scales[:, None, None, None]).astype("i1")
        self.set_levels(kernel, scales, 0)
        return scales

    def set_levels(self, index: int, scales: Array, zero: int) -> None:
        self.tensors[index].quantization = _table(
            "QuantizationParameters", scale=scales.tolist(), zeroPoint=[zero] * len(scales)
        )

    def serialize(self, outputs: Mapping[str, int]) -> bytes:
        buffers = [_table("Buffer")]
        for index, value in self.constants.items():
            self.tensors[index].buffer = len(buffers)
            self.tensors[index].type = getattr(schema.TensorType, value.dtype.name.upper())
            buffers.append(_table("Buffer", data=np.frombuffer(value.tobytes(), "u1")))
        for name, index in outputs.items():
            self.tensors[index].name = name
        names = sorted({name for name, _ in self.operators})
        for name, operator in self.operators:
            operator.opcodeIndex = names.index(name)
        codes = [getattr(schema.BuiltinOperator, name) for name in names]
        subgraph = _table(
            "SubGraph",
            tensors=self.tensors,
            inputs=[self.input],
            outputs=list(outputs.values()),
            operators=[operator for _, operator in self.operators],
        )
        model = _table(
            "Model",
            version=3,
            operatorCodes=[
                _table("OperatorCode", builtinCode=code, deprecatedBuiltinCode=code)
                for code in codes
            ],
            subgraphs=[subgraph],
            buffers=buffers,
        )
        # XNNPACK takes only operators whose shapes are in the file: let a plain run find them.
        plain = Interpreter(
            model_content=_pack(model), experimental_op_resolver_type=OpResolverType.BUILTIN_REF
        )
        plain.allocate_tensors()
        for tensor, found in zip(self.tensors, plain.get_tensor_details(), strict=False):
            tensor.shape = found["shape"].tolist()
        return _pack(model)

    def _tensor(self, shape: Sequence[int]) -> int:
        self.tensors.append(_table("Tensor", shape=list(shape), name=f"t{len(self.tensors)}"))
        return len(self.tensors) - 1
