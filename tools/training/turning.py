"""A face's picture as if the head had turned, by laying it on an average head."""

import math

import cv2
import numpy as np

from edge.arrays import Array, Image
from edge.geometry import Warp


class Turn:
    """One turn, for square pictures whose landmarks lie at `points`, before and after."""

    def __init__(self, points: Array, side: int, yaw: float, pitch: float) -> None:
        eyes, span = points[:2].mean(), abs(points[1] - points[0])

        def depth(at: Array) -> Array:
            """In eye distances: a rounded head, and a nose."""
            head, nose = (at - eyes) / span - 0.2j, (at - points[2]) / span + 0.1j
            inside = 1 - (head.real / 1.25) ** 2 - (head.imag / 1.9) ** 2
            dome = 1.1 * np.sqrt(np.logaddexp(0, 4 * inside) / 4)
            return dome + 0.3 * np.exp(-((nose.real / 0.25) ** 2) - (nose.imag / 0.38) ** 2)

        def shift(at: Array) -> Array:
            off, rise = at - eyes, span * (depth(at) - depth(points[0]))
            across = off.real * (math.cos(yaw) - 1) + rise * math.sin(yaw)
            return across + 1j * (off.imag * (math.cos(pitch) - 1) + rise * math.sin(pitch))

        steps = np.arange(side) + 0.5
        wanted = source = Warp.fit(points, points + shift(points)).outward(
            steps + 1j * steps[:, None]
        )
        for _ in range(8):  # the shift has no inverse in closed form
            source = (source + wanted - shift(source)) / 2
        self._map = (source - 0.5 - 0.5j).astype("c8")[..., None].view("f4")

    def __call__(self, image: Image) -> Image:
        return cv2.remap(image, self._map, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
