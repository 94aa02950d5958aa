"""One point's dealings with one line or one zone. Both have hysteresis."""

from itertools import pairwise
from typing import Literal

from edge.count.shapes import Shape, cross

Direction = Literal["in", "out"]
EDGE_SHARE = 0.4  # of the room between a line and the picture's edge: the most that a margin takes
NEAR_SHARE, STAY_S = 0.3, 1.0
BORDER_PX = 0.5  # a zone's edge so near the picture's is no way out


class Passage:
    """A crossing counts once the point has gone through the line, not round its end, and is a
    margin beyond it. A share of the margin is enough for one who stays there."""

    def __init__(self, line: Shape, size: tuple[int, int]) -> None:
        self._start, end = line.points
        self._length, self._size = abs(end - self._start), size
        self._heading = (end - self._start) / self._length
        self._last: complex | None = None  # along the line, and how far in
        self._side = self._crossings = 0
        self._near_s = 0.0

    def restart(self) -> None:
        """The next point is of another part of the person, and says nothing of their way."""
        self._last, self._side, self._crossings = None, 0, 0

    def step(self, point: complex, margin: float, now_s: float) -> Direction | None:
        last, here = self._last, ((point - self._start) / self._heading).conjugate()
        self._last, side, depth = here, 1 if here.imag > 0 else -1, abs(here.imag)
        if last is not None and (last.imag > 0) != (here.imag > 0):
            self._near_s = now_s
            along = last.real + (here.real - last.real) * last.imag / (last.imag - here.imag)
            if -BORDER_PX <= along <= self._length + BORDER_PX:
                self._crossings += side
        if side == self._side and not self._crossings:
            return None
        margin = min(margin, EDGE_SHARE * self._room(here.real, side))
        if depth <= NEAR_SHARE * margin:
            self._near_s = now_s
            return None
        if self._side and depth < margin and now_s - self._near_s < STAY_S:
            return None
        crossed = self._crossings if self._side else 0
        self._side, self._crossings = side, 0
        return None if not crossed else "in" if crossed > 0 else "out"

    def _room(self, along: float, side: int) -> float:
        """From the line to the picture's edge, on one side."""
        foot, way = self._start + along * self._heading, -1j * side * self._heading
        axes = zip((foot.real, foot.imag), (way.real, way.imag), self._size, strict=True)
        return min(((limit if pace > 0 else 0) - at) / pace for at, pace, limit in axes if pace)


class Area:
    def __init__(self, zone: Shape, size: tuple[int, int]) -> None:
        self._edges = list(pairwise([*zone.points, zone.points[0]]))
        self._ways_out = [edge for edge in self._edges if not _on_border(*edge, size)]
        area = abs(sum(cross(a, b) for a, b in self._edges)) / 2
        # A narrow zone has little depth to ask for.
        self._most_margin = area / sum(abs(b - a) for a, b in self._edges) / 2

    def holds(self, point: complex, margin: float, held: bool) -> bool:
        """`held` is the last answer, which changes only a margin beyond the edge."""
        inside = False
        for a, b in self._edges:
            if (a.imag > point.imag) != (b.imag > point.imag):
                inside ^= (cross(b - a, point - a) > 0) == (b.imag > a.imag)
        if inside == held:
            return held
        margin = min(margin, self._most_margin) if inside else margin
        return inside if all(_distance(point, *edge) >= margin for edge in self._ways_out) else held


def _on_border(a: complex, b: complex, size: tuple[int, int]) -> bool:
    pairs = ((a.real, b.real, size[0]), (a.imag, b.imag, size[1]))
    return any(max(p, q) < BORDER_PX or min(p, q) > limit - BORDER_PX for p, q, limit in pairs)


def _distance(point: complex, a: complex, b: complex) -> float:
    along = min(max(((point - a) / (b - a)).real, 0), 1)
    return abs(point - a - along * (b - a))
