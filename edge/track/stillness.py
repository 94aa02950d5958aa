"""Telling a face that moves from a picture of one on the wall."""

import math

import numpy as np

from edge.arrays import Array, Image
from edge.track.expert import LOG_SIZE, PATCH_PX, X, Y, patch_at

SLIGHT_SIZES, PLAIN_SIZES = 0.03, 1.0
SAME_LOOK, BETTER_FIT = 0.7, 0.02  # correlations


class Stillness:
    """Boxes jitter when the light changes or something passes in front. So a slight shift counts
    only if the face, as it looked before, now fits better at the new place than at the old."""

    def __init__(self, grey: Image, pose: Array) -> None:
        self._origin = pose.copy()
        self._anchor(grey, pose)

    def broken(self, grey: Image, pose: Array) -> bool:
        if _shift(pose, self._origin) > PLAIN_SIZES:
            return True
        here, there = ((_quarters(grey, at) * self._look).sum(1) for at in (pose, self._pose))
        if max(here.min(), there.min()) < SAME_LOOK:
            self._anchor(grey, pose)
            return False
        better = here.min() >= SAME_LOOK and (here > there + BETTER_FIT).sum() >= 3
        return bool(better and _shift(pose, self._pose) > SLIGHT_SIZES)

    def _anchor(self, grey: Image, pose: Array) -> None:
        self._pose, self._look = pose.copy(), _quarters(grey, pose)


def _quarters(grey: Image, pose: Array) -> Array:
    """Each with zero mean and unit length. A passing edge moves in some; a face, in all."""
    half = PATCH_PX // 2
    parts = patch_at(grey, pose).reshape(2, half, 2, half).swapaxes(1, 2).reshape(4, -1)
    parts = parts - parts.mean(1, keepdims=True)
    scaled: Array = parts / (np.linalg.norm(parts, axis=1, keepdims=True) + 1e-6)
    return scaled


def _shift(a: Array, b: Array) -> float:
    """In face sizes."""
    change = a - b
    distance = math.hypot(change[X], change[Y]) / math.exp(a[LOG_SIZE])
    return distance + abs(float(change[LOG_SIZE])) / 2
