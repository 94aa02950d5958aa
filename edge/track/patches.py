"""The cheap tracker of bodies: a small grey patch of the trunk, matched near its predicted place.

A body's Kalman state has the axes below: its centre, and the logarithms of its sides.
"""

import math

import numpy as np
from numba import njit

from edge.arrays import Array, Image
from edge.track import kalman

X, Y, LOG_WIDTH, LOG_HEIGHT = range(4)
COLUMNS, ROWS, REACH = 8, 12, 3  # in cells
# The patch, in shares of the box. Legs swing, and the box's sides are mostly background.
WIDTH_SHARE, HEIGHT_SHARE, ABOVE_CENTRE = 0.8, 0.66, 0.15
FLAT_LEVELS = 2.0  # a patch with no more contrast than this grips nothing


@njit(cache=True, fastmath=True)
def _cell_px(state: Array) -> tuple[float, float]:
    width, height = (
        math.exp(state[LOG_WIDTH, kalman.VALUE]),
        math.exp(state[LOG_HEIGHT, kalman.VALUE]),
    )
    return width * WIDTH_SHARE / COLUMNS, height * HEIGHT_SHARE / ROWS


@njit("f4[:, ::1](u1[:, ::1], f8[:, ::1], i8)", cache=True, fastmath=True)
def sample(grey: Image, state: Array, margin: int) -> Array:
    """The patch, with a margin in cells. Each cell is the mean of four pixels."""
    across, down = _cell_px(state)
    left = state[X, kalman.VALUE] - (COLUMNS / 2 + margin) * across
    top = state[Y, kalman.VALUE] - (ROWS / 2 + ROWS * ABOVE_CENTRE / HEIGHT_SHARE + margin) * down
    cells = np.zeros((ROWS + 2 * margin, COLUMNS + 2 * margin), np.float32)
    for row in range(2 * cells.shape[0]):
        y = min(max(int(top + (row + 0.5) * down / 2), 0), grey.shape[0] - 1)
        for column in range(2 * cells.shape[1]):
            x = min(max(int(left + (column + 0.5) * across / 2), 0), grey.shape[1] - 1)
            cells[row // 2, column // 2] += grey[y, x] / 4
    return cells


@njit(cache=True, fastmath=True)
def _correlation(patch: Array, window: Array, top: int, left: int) -> float:
    a = b = aa = bb = ab = 0.0
    for row in range(ROWS):
        for column in range(COLUMNS):
            p, w = patch[row, column], window[top + row, left + column]
            a, b, aa, bb, ab = a + p, b + w, aa + p * p, bb + w * w, ab + p * w
    n = ROWS * COLUMNS
    flat = n * FLAT_LEVELS**2
    return (ab - a * b / n) / math.sqrt((aa - a * a / n + flat) * (bb - b * b / n + flat))


@njit(cache=True, fastmath=True)
def _peak(before: float, at: float, after: float) -> float:
    return (after - before) / (2 * (2 * at - before - after) + 1e-9)


@njit("UniTuple(f8, 3)(u1[:, ::1], f8[:, ::1], f4[:, ::1])", cache=True, fastmath=True)
def find(grey: Image, state: Array, patch: Array) -> tuple[float, float, float]:
    """Where the body's centre is by its patch, and the grip: the correlation there."""
    window, side = sample(grey, state, REACH), 2 * REACH + 1
    grips, top, left = np.empty((side, side)), 0, 0
    for row in range(side):
        for column in range(side):
            grips[row, column] = _correlation(patch, window, row, column)
            if grips[row, column] > grips[top, left]:
                top, left = row, column
    grip, x, y = grips[top, left], float(left - REACH), float(top - REACH)
    if 0 < left < side - 1:
        x += _peak(grips[top, left - 1], grip, grips[top, left + 1])
    if 0 < top < side - 1:
        y += _peak(grips[top - 1, left], grip, grips[top + 1, left])
    across, down = _cell_px(state)
    return state[X, kalman.VALUE] + x * across, state[Y, kalman.VALUE] + y * down, grip


@njit("void(f8[:, ::1], f8, f8[::1], f8[::1])", cache=True)
def coast(state: Array, dt_s: float, agitation: Array, memory_s: Array) -> None:
    """The agitation of x and y is in body heights."""
    height = math.exp(state[LOG_HEIGHT, kalman.VALUE])
    for axis in range(4):
        unit = height if axis <= Y else 1.0
        kalman.predict(state, axis, dt_s, agitation[axis] * unit, memory_s[axis])
