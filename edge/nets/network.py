"""One TFLite network, float or int8, run on one thread at whatever picture size it is given."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from edge.arrays import Array, Image

_MUTING = threading.Lock()  # or one thread would put back the other's silence


class Network:
    def __init__(self, model: bytes) -> None:
        # A camera needs two or three sizes; photos come in many.
        self._sized = lru_cache(maxsize=8)(lambda shape: _Session(model, shape))

    def __call__(self, image: Image) -> dict[str, Array]:
        """The outputs by name, as float32, for a picture with values from 0 to 255."""
        return self._sized(image.shape).run(image)


class _Session:
    def __init__(self, model: bytes, shape: tuple[int, ...]) -> None:
        with _MUTING, _muted_stderr():
            self._interpreter = Interpreter(model_content=model, num_threads=1)
            (entry,) = self._interpreter.get_input_details()
            self._interpreter.resize_tensor_input(entry["index"], [1, *shape])
            self._interpreter.allocate_tensors()
        self._input = self._interpreter.tensor(entry["index"])
        self._enter = entrance(entry["dtype"], *entry["quantization"])
        self._outputs = [
            (out["name"], self._interpreter.tensor(out["index"]), *out["quantization"])
            for out in self._interpreter.get_output_details()
        ]

    def run(self, image: Image) -> dict[str, Array]:
        self._enter(image, self._input()[0])
        self._interpreter.invoke()
        return {
            name: np.subtract(read(), zero, dtype="f4") * scale if scale else read().copy()
            for name, read, scale, zero in self._outputs
        }


def entrance(kind: type, scale: float, zero: int) -> Callable[[Image, Array], object]:
    """What writes a picture into an input tensor."""
    if not scale:
        return lambda image, tensor: np.copyto(tensor, image)
    if (kind, scale, zero) == (np.int8, 1, -128):  # twenty times as quick as the table
        return lambda image, tensor: np.bitwise_xor(image, 128, tensor.view("u1"))
    limits = np.iinfo(kind)
    levels: Array = np.rint(np.arange(256) / scale + zero).clip(limits.min, limits.max).astype(kind)
    return lambda image, tensor: np.copyto(tensor, cv2.LUT(image, levels))


@contextmanager
def _muted_stderr() -> Iterator[None]:
    """LiteRT announces its delegate from C++, and has no setting to stop that."""
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as null:
            os.dup2(null.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
