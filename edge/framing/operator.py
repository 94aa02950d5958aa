"""Moving the window as a camera operator would: seldom, smoothly, and to a full stop."""

import math

from edge.geometry import Box

# How far the wanted window may be from the goal, in window widths: to start a move, and to correct
# one that is under way. The first is the dead zone.
START, SETTLE = 0.15, 0.07
# Speed and acceleration, in widths of the widest window and seconds, and the time of the easing.
CALM, URGENT = (0.45, 0.6, 0.5), (2.0, 5.0, 0.12)
EDGE_SHARE = 0.06  # of the window: a head so near its edge is about to be cut off
LONGEST_STEP_S, ARRIVED = 0.2, 0.002


class Operator:
    """It moves x, y and the width in a straight line, on which every window is in the picture."""

    def __init__(self, wide: Box, size: tuple[int, int]) -> None:
        self.window = self.goal = wide
        self._size, self._unit, self._aspect = size, wide.w, wide.w / wide.h
        self._pace = (0.0, 0.0, 0.0)
        self._moving = False

    def step(self, wanted: Box, heads: Box | None, dt_s: float) -> Box:
        """`heads` has to stay in view. With none, `wanted` is reached exactly."""
        urgent = heads is not None and _slipping(heads, self.window, wanted)
        threshold = 0 if heads is None else SETTLE if self._moving or urgent else START
        if _apart(wanted, self.goal) > threshold or (heads and _slipping(heads, self.goal, wanted)):
            self.goal, self._moving = wanted, True
        if self._moving and dt_s > 0:
            self._move(URGENT if urgent else CALM, min(dt_s, LONGEST_STEP_S))
        return self.window

    def _move(self, manner: tuple[float, float, float], dt_s: float) -> None:
        speed, push, ease_s = manner[0] * self._unit, manner[1] * self._unit, max(manner[2], dt_s)
        way = [goal - now for goal, now in zip(self.goal[:3], self.window[:3], strict=True)]
        distance, pace = math.hypot(*way), math.hypot(*self._pace)
        if distance < ARRIVED * self._unit and pace < push * dt_s:
            self.window, self._pace, self._moving = self.goal, (0.0, 0.0, 0.0), False
            return
        rate = min(speed, math.sqrt(push * distance), distance / ease_s + push * dt_s / 4)
        rate = min(rate, distance / dt_s) / (distance or 1)
        change = [rate * part - now for part, now in zip(way, self._pace, strict=True)]
        if pace * pace > push * distance:  # a calm push could not stop it in time
            push = URGENT[1] * self._unit
        share = min(push * dt_s / (math.hypot(*change) or 1), 1)
        a, b, c = (now + share * part for now, part in zip(self._pace, change, strict=True))
        x, y, w, _ = self.window
        w = min(w + c * dt_s, self._unit)
        x = max(min(x + a * dt_s, self._size[0] - w), 0)
        y = max(min(y + b * dt_s, self._size[1] - w / self._aspect), 0)
        a, b, c = ((new - old) / dt_s for new, old in zip((x, y, w), self.window, strict=False))
        self.window, self._pace = Box(x, y, w, w / self._aspect), (a, b, c)


def _apart(a: Box, b: Box) -> float:
    return max(abs(a.centre - b.centre), abs(a.w - b.w)) / b.w


def _slipping(heads: Box, window: Box, wanted: Box) -> bool:
    """Is a head near an edge of the window, where the wanted one would give it more room?"""
    near = EDGE_SHARE * window.w

    def gaps(box: Box) -> tuple[float, ...]:
        right, bottom = box.x + box.w - heads.x - heads.w, box.y + box.h - heads.y - heads.h
        return heads.x - box.x, heads.y - box.y, right, bottom

    pairs = zip(gaps(window), gaps(wanted), strict=True)
    return any(gap < near and better > gap + near / 2 for gap, better in pairs)
