"""Areas of the picture in which nobody is to be seen, such as a television or a mirror."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.arrays import Image
from edge.count.shapes import Shape
from edge.geometry import Box

BODY_SHARE = 0.65  # of its box. Somebody who walks past a television shows more than the rest.


class Masks:
    def __init__(self, shapes: Sequence[Shape], size: tuple[int, int]) -> None:
        self._any, self._size = bool(shapes), size
        self.hidden: Image = np.zeros(size[::-1], "u1")
        for shape in shapes:
            corners = np.array([(z.real, z.imag) for z in shape.fitted(size).points])
            cv2.fillPoly(self.hidden, [corners.round().astype("i4")], 1)

    def hides_face(self, box: Box) -> bool:
        return self._any and self._share(box) > 0.5

    def hides_body(self, box: Box) -> bool:
        return self._any and self._share(box) > BODY_SHARE

    def _share(self, box: Box) -> float:
        x, y, w, h = map(int, box.clipped(self._size[0] - 1, self._size[1] - 1))
        part = self.hidden[y : y + h + 1, x : x + w + 1]
        return int(np.count_nonzero(part)) / part.size
