"""The pretrained embedder, with two of its inner layers on show."""

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from edge.arrays import Array
from edge.nets.cards import Pack
from edge.nets.network import Network
from edge.recognize.chips import View
from edge.recognize.embedder import unit

LAYERS_SHAPE = (2, 8, 8, 128)


class Teacher:
    def __init__(self, pack: Pack) -> None:
        model = schema.ModelT.InitFromPackedBuf(pack.weights(pack.embedder))
        (graph,) = model.subgraphs
        sums = [
            int(op.outputs[0])
            for op in graph.operators
            if model.operatorCodes[op.opcodeIndex].builtinCode == schema.BuiltinOperator.ADD
        ]
        for name, side, place in (("middle", 16, 3), ("late", 8, -1)):
            index = [i for i in sums if list(graph.tensors[i].shape) == [1, side, side, 128]][place]
            graph.tensors[index].name, graph.outputs = name, [*graph.outputs, index]
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
        self._network, self._chip_px = Network(bytes(builder.Output())), pack.embedder.chip_px

    def __call__(self, view: View) -> tuple[Array, Array]:
        """The embedding, unwhitened, and both layers on an 8x8 grid."""
        out = self._network(view.chip(self._chip_px))
        middle = out["middle"].reshape(8, 2, 8, 2, -1).mean((1, 3))
        return unit(out["embedding"].ravel()), np.stack([middle, out["late"][0]])
