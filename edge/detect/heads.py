"""From a detector's outputs, a row for each cell of its grids, to a row for each thing found."""

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np

from edge.arrays import Array, Image
from edge.errors import InputError
from edge.nets.cards import DetectorCard, Pack, PersonCard
from edge.nets.network import Network

Elect = Callable[[Array, Array, Array, Array, float, float], Array]
_NO_POINTS = np.zeros((0, 0), "f4")


@lru_cache(maxsize=16)
def grid_cells(height: int, width: int, strides: tuple[int, ...]) -> Array:
    """Each output row's x, y and stride, in pixels."""
    grids = [np.mgrid[:height:stride, :width:stride, stride : stride + 1] for stride in strides]
    return np.concatenate([grid[[1, 0, 2]].reshape(3, -1).T for grid in grids]).astype("f8", "C")


class Heads:
    def __init__(
        self, pack: Pack, card: DetectorCard | PersonCard, same_iou: float, elect: Elect
    ) -> None:
        self._network = Network(pack.weights(card))
        self._card, self._same_iou, self._elect = card, same_iou, elect

    def detect(self, image: Image, min_score: float) -> Array:
        """Rows of box, any landmarks' coordinates, and score, best first."""
        (height, width), multiple = image.shape[:2], self._card.input_multiple_px
        below, right = -height % multiple, -width % multiple
        if below or right:
            image = cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_CONSTANT)
        out = self._network(image)
        scores, boxes, points = out["scores"].ravel(), out["boxes"], out.get("points", _NO_POINTS)
        cells = grid_cells(height + below, width + right, self._card.strides)
        rows = len(cells)
        fitting = len(scores) == rows and boxes.shape == (rows, 4)
        if not (fitting and points.shape in ((0, 0), (rows, 10))):  # a kernel checks no bounds
            raise InputError(f"{self._card.name}: the model's outputs do not fit its card")
        return self._elect(scores, boxes, points, cells, min_score, self._same_iou)
