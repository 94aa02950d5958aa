"""The square pictures of a target's surroundings that the models work on."""

import math
from functools import cached_property

import cv2
import numpy as np

from edge.arrays import Array, Image
from edge.geometry import Box
from edge.track.fusion.gradients import histograms

CELLS, CELL_PX = 32, 2
SIDE_PX = CELLS * CELL_PX
PADDING = 1.2  # each way across, in the mean of the box's sides
GREY_WEIGHT, CHROMA_WEIGHT = 2.0, 4.0


class Window:
    """It is stretched, so that a target of any shape leaves room all round."""

    def __init__(self, image: Image, box: Box, reach: int = 1) -> None:
        """`reach` times the usual size, at the usual scale."""
        padding = PADDING * (box.w + box.h) / 2
        self.box = box
        self.cell = complex(box.w + padding, box.h + padding) / CELLS  # its sides, in pixels
        self.target = complex(box.w / self.cell.real, box.h / self.cell.imag)  # its sides, in cells
        across, down = self.cell.real / CELL_PX, self.cell.imag / CELL_PX
        fine = 2 if across * down > 3 else 1  # sampled twice as finely, against aliasing
        side, centre = SIDE_PX * reach * fine, box.centre - (0.5 + 0.5j)
        across, down, middle = across / fine, down / fine, (side - 1) / 2
        place = [[across, 0, centre.real - middle * across], [0, down, centre.imag - middle * down]]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cut = cv2.warpAffine(
            image, np.array(place), (side, side), None, flags, cv2.BORDER_REPLICATE
        )
        self.colour = cv2.resize(cut, None, fx=0.5, fy=0.5) if fine > 1 else cut
        self.grey = cv2.cvtColor(self.colour, cv2.COLOR_BGR2GRAY)
        self.small = cv2.resize(self.colour, None, fx=1 / CELL_PX, fy=1 / CELL_PX)

    @cached_property
    def features(self) -> Array:
        """Planes of cells: the gradients, the brightness and two of colour."""
        tones = cv2.cvtColor(self.small, cv2.COLOR_BGR2YCrCb)
        mean = np.array(cv2.mean(tones)[:3], "f4")[:, None, None]
        weights = np.array([GREY_WEIGHT, CHROMA_WEIGHT, CHROMA_WEIGHT], "f4")[:, None, None] / 255
        planes = (tones.transpose(2, 0, 1) - mean) * weights
        return np.concatenate([histograms(self.grey, CELL_PX), planes])

    def at(self, shift: complex) -> complex:
        """The point of the picture that lies so many cells from its centre."""
        return self.box.centre + complex(shift.real * self.cell.real, shift.imag * self.cell.imag)


def peak(values: Array) -> complex:
    """The highest place of a map, between its cells, from its centre."""
    x, y = cv2.minMaxLoc(values)[3]
    middle = len(values) // 2
    return complex(x - middle + between(values[y], x), y - middle + between(values[:, x], y))


def between(values: Array, at: int) -> float:
    """How far a parabola puts the top from the highest of some values."""
    if not 0 < at < len(values) - 1:
        return 0.0
    before, best, after = values[at - 1 : at + 2].tolist()
    shift = (after - before) / (2 * (2 * best - before - after) + 1e-9)
    return float(shift) if math.isfinite(shift) else 0.0
