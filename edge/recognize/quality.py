"""How good a view is: its predicted distance to the centre of its owner's embeddings."""

import io
from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Array
from edge.geometry import Warp
from edge.recognize.chips import DISTANT_CHIP_PX, TEMPLATE, View, face_of

USUAL_DISTANCE = 0.4  # of every view, for a pack with no predictor


class Signs(NamedTuple):
    """What can be seen of a view's quality without embedding it."""

    span_px: float
    turn: float
    misfit: float  # of the landmarks to a frontal face's, in chip sides
    score: float
    brightness: float
    contrast: float
    sharpness: float  # fine detail over contrast, with 12 px between the eyes
    colour: float

    @classmethod
    def of(cls, view: View, score: float) -> "Signs":
        warp = Warp.fit(TEMPLATE, view.points)
        face = face_of(view.chip(DISTANT_CHIP_PX))
        grey = cv2.cvtColor(face, cv2.COLOR_BGR2GRAY)
        brightness, contrast = (value.item() for value in cv2.meanStdDev(grey))
        detail = cv2.meanStdDev(cv2.Laplacian(grey, cv2.CV_16S)[1:-1, 1:-1])[1].item()
        means = cv2.mean(face)[:3]
        return cls(
            abs(warp.step),
            abs(view.turn),
            float(np.linalg.norm(warp.inward(view.points) - TEMPLATE)),
            score,
            brightness,
            contrast,
            detail / (contrast + 2),
            (max(means) - min(means)) / (brightness + 2),
        )

    def inputs(self, length: float) -> Array:
        """The predictor's inputs, given the embedding's length."""
        inputs: Array = np.log(np.array([*self, length]) + 0.05)
        return inputs


class Quality:
    """A network with one hidden layer. Inputs beyond those it was trained on are clipped."""

    def __init__(self, data: bytes) -> None:
        self._parts = dict(np.load(io.BytesIO(data))) if data else None

    def distance(self, signs: Signs, length: float | None = None) -> float:
        """Before the view is embedded, its length is taken to be the usual one."""
        if (parts := self._parts) is None:
            return USUAL_DISTANCE
        inputs = signs.inputs(parts["length"] if length is None else length)
        inputs = np.minimum(np.maximum(inputs, parts["least"]), parts["most"])
        hidden = np.tanh(parts["hidden"] @ inputs + parts["hidden_bias"])
        return float(parts["output"] @ hidden + parts["output_bias"])
