"""The motion gate: has the picture changed, anywhere that no track accounts for?"""

import cv2
import numpy as np

from edge.arrays import Image
from edge.detect.masks import Masks
from edge.geometry import Box, hull, resized

CELL_PX = 4
# A cell has changed if its mean moved by this many grey levels, plus a share of its brightness.
CHANGE_LEVELS, CHANGE_SHARE = 5.0, 0.06
MIN_CHANGED_CELLS = 3
WINDOW_MARGIN_PX = 12


class MotionGate:
    """Compares with the picture at the last `settle`, so that slow movement adds up."""

    def __init__(self, masks: Masks, reach: float) -> None:
        """A track explains `reach` times its box."""
        self._watched, self._reach = _cells(masks.hidden) == 0, reach
        self._size = masks.hidden.shape[::-1]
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

    def window(self, tracked: list[Box]) -> Box | None:
        """A quarter of the picture that holds the tracks and all that has changed, if one does.

        It has the shape of the picture at half size, so a network needs no more memory for it.
        """
        (width, height), changed = self._size, Box(*cv2.boundingRect(self.changed))
        parts = tracked + [changed.scaled(CELL_PX, CELL_PX)] * bool(changed.w)
        if not parts:
            return None
        around, w, h = hull(parts), width // 2, height // 2
        if around.w + 2 * WINDOW_MARGIN_PX > w or around.h + 2 * WINDOW_MARGIN_PX > h:
            return None
        x, y, _, _ = Box.around(around.centre, w, h)
        return Box(min(max(round(x), 0), width - w), min(max(round(y), 0), height - h), w, h)

    def settle(self, grey: Image) -> None:
        self._reference = _cells(grey).copy()


def _cells(grey: Image) -> Image:
    return resized(grey, (max(grey.shape[1] // CELL_PX, 1), max(grey.shape[0] // CELL_PX, 1)))
