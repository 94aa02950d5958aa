"""The motion gate: has the picture changed, anywhere that no track accounts for?"""

import cv2
import numpy as np

from edge.arrays import Image
from edge.detect.masks import Masks
from edge.geometry import Box, resized

CELL_PX = 4
# A cell has changed if its mean moved by this many grey levels, plus a share of its brightness.
CHANGE_LEVELS, CHANGE_SHARE = 5.0, 0.06
MIN_CHANGED_CELLS = 3


class MotionGate:
    """Compares with the picture at the last `settle`, so that slow movement adds up."""

    def __init__(self, masks: Masks, reach: float) -> None:
        """A track explains `reach` times its box."""
        self._watched, self._reach = _cells(masks.hidden) == 0, reach
        self._reference: Image | None = None
        self.changed: Image = np.zeros((1, 1), "u1")  # the cells, as `unexplained` last found them

    def unexplained(self, grey: Image, tracked: list[Box]) -> bool:
        cells = _cells(grey)
        if self._reference is None:
            return True
        for box in tracked:
            reach = Box.around(box.centre, box.w * self._reach, box.h * self._reach)
            x, y, w, h = reach.clipped(*grey.shape[::-1]).scaled(1 / CELL_PX, 1 / CELL_PX)
            region = np.s_[int(y) : int(y + h) + 1, int(x) : int(x + w) + 1]
            self._reference[region] = cells[region]
        allowed = cv2.convertScaleAbs(self._reference, alpha=CHANGE_SHARE, beta=CHANGE_LEVELS)
        self.changed = ((cv2.absdiff(cells, self._reference) > allowed) & self._watched).view("u1")
        return bool(np.count_nonzero(self.changed) >= MIN_CHANGED_CELLS)

    def settle(self, grey: Image) -> None:
        self._reference = _cells(grey).copy()


def _cells(grey: Image) -> Image:
    return resized(grey, (max(grey.shape[1] // CELL_PX, 1), max(grey.shape[0] // CELL_PX, 1)))
