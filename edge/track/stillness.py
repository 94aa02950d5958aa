"""Telling a face that moves against its background from a picture of one on the wall."""

import math

import numpy as np

from edge.arrays import Array, Image
from edge.geometry import Warp
from edge.track.expert import LOG_SIZE, PATCH_PX, ROLL, X, Y, patch_at
from edge.track.shake import background_warp

SLIGHT_SIZES, PLAIN_SIZES = 0.03, 1.0
SAME_LOOK, BETTER_FIT = 0.7, 0.02  # correlations
FAR_CARRIED_SIZES = 0.1  # beyond it, the old picture would soon be of no use for comparison
STEADY_PX = 0.15  # a background that has shifted less is still
# When the camera has moved, the face has to move by this many pixels more, and by this share of
# the camera's shift: a near wall slides against a far one.
SHAKE_SLACK_PX, PARALLAX_SHARE = 0.7, 0.2


class Stillness:
    """Boxes jitter when the light changes or something passes in front. So a slight shift counts
    only if the face, as it looked before, now fits better at the new place than at the old."""

    def __init__(self, grey: Image, pose: Array) -> None:
        self._begin(grey, pose)

    def broken(self, grey: Image, pose: Array, plain: float = PLAIN_SIZES) -> bool:
        """A shift of `plain` sizes counts whatever the looks."""
        if _shift(pose, self._origin[1]) > plain:
            place, slack = _carried(*self._origin, grey)
            if _shift(pose, place) > plain / 2 + slack:
                return True
            self._begin(grey, pose)
            return False
        here, there = self._fit(grey, pose), self._fit(grey, self._pose)
        if max(here.min(), there.min()) < SAME_LOOK:
            self._anchor(grey, pose)
            return False
        if not _slipped(here, there, _shift(pose, self._pose)):
            return False
        place, slack = _carried(self._grey, self._pose, grey)  # only now is it worth its cost
        if _slipped(here, self._fit(grey, place), _shift(pose, place) - slack):
            return True
        if _shift(place, self._pose) > FAR_CARRIED_SIZES:
            self._begin(grey, pose)
        return False

    def _begin(self, grey: Image, pose: Array) -> None:
        self._origin = grey, pose.copy()
        self._anchor(grey, pose)

    def _fit(self, grey: Image, pose: Array) -> Array:
        fit: Array = (_quarters(grey, pose) * self._look).sum(1)
        return fit

    def _anchor(self, grey: Image, pose: Array) -> None:
        self._grey, self._pose, self._look = grey, pose.copy(), _quarters(grey, pose)


def _slipped(here: Array, there: Array, shift: float) -> bool:
    better = here.min() >= SAME_LOOK and (here > there + BETTER_FIT).sum() >= 3
    return bool(better and shift > SLIGHT_SIZES)


def _carried(before: Image, pose: Array, now: Image) -> tuple[Array, float]:
    """Where the background has taken a pose, and the doubt about that, in face sizes."""
    centre, size = complex(pose[X], pose[Y]), math.exp(pose[LOG_SIZE])
    step, origin = background_warp(before, now, centre, size) or Warp(1, 0)
    moved = centre * step + origin
    shake_px = abs(moved - centre) + abs(step - 1) * size
    if shake_px < STEADY_PX:
        return pose, 0.0
    log_size, roll = math.log(size * abs(step)), pose[ROLL] + math.atan2(step.imag, step.real)
    slack_px = SHAKE_SLACK_PX + PARALLAX_SHARE * shake_px
    return np.array([moved.real, moved.imag, log_size, roll]), slack_px / size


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
