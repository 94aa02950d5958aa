"""Where an operator would put the window around some heads."""

from collections import deque

from edge.geometry import Box, hull

MEMORY_S = 1.5  # the window leaves room for wherever a head has been for this long
# Around the faces, in face heights: headroom, the shoulders below, and the room at each side.
ABOVE, BELOW, BESIDE = 0.5, 0.34, 0.6
SWAY_ROOM = 0.17  # so much of the head's recent rise and fall fits within that
# Where the picture has room, a medium shot: so many faces tall, up to a share of the widest window.
MEDIUM_FACES, MEDIUM_SHARE = 4.5, 0.66
SPARE_ABOVE = 0.15  # the share of any further height that goes above the heads
LEAD_S, MOST_LEAD = 1.4, 0.3  # lead room: so many seconds of travel, up to a share of the window
TRAVEL_FACES = 1.1  # a shift of fewer face heights is a sway, which gets no lead room


class Composer:
    def __init__(self, size: tuple[int, int], aspect: float, least_width: float) -> None:
        self._size, self._aspect = size, aspect
        self._most_width = min(size[0], size[1] * aspect)
        self._least_width = min(least_width, self._most_width)
        self.wide = self._placed(complex(*size) / 2, self._most_width)
        self._recent: deque[tuple[float, Box]] = deque()
        self._tracks: set[int] = set()

    def window(self, heads: dict[int, Box], now_s: float) -> Box:
        recent, now = self._recent, hull(heads.values())
        if self._tracks.isdisjoint(heads):
            recent.clear()
        recent.append((now_s, now))
        while now_s - recent[0][0] > MEMORY_S:
            recent.popleft()
        unit = max(head.h for head in heads.values())
        travel = now.centre.real - recent[0][1].centre.real
        steady = heads.keys() == self._tracks and abs(now.w - recent[0][1].w) < unit
        self._tracks = set(heads)
        walk = max(abs(travel) - TRAVEL_FACES * unit, 0) * (1 if travel > 0 else -1) * steady
        # A walker leaves their way behind them, and needs no room there.
        share = min(abs(walk) / unit, 1) * travel / MEMORY_S
        room = hull([(x + share * (now_s - at_s), y, w, h) for at_s, (x, y, w, h) in recent])
        height = max(room.h - SWAY_ROOM * unit, now.h) + (ABOVE + BELOW) * unit
        width = max(room.w + 2 * BESIDE * unit + abs(share) * LEAD_S / 2, height * self._aspect)
        medium = min(MEDIUM_FACES * unit * self._aspect, MEDIUM_SHARE * self._most_width)
        width = min(max(width, medium, self._least_width), self._most_width)
        spare = max(width / self._aspect - height, 0)
        free = width / self._aspect - spare - room.h
        top = room.y - free * ABOVE / (ABOVE + BELOW) - SPARE_ABOVE * spare
        lead = min(max(share * LEAD_S, -MOST_LEAD * width), MOST_LEAD * width)
        return self._placed(complex(room.centre.real + lead, top + width / self._aspect / 2), width)

    def _placed(self, centre: complex, width: float) -> Box:
        x, y, w, h = Box.around(centre, width, width / self._aspect)
        return Box(max(min(x, self._size[0] - w), 0), max(min(y, self._size[1] - h), 0), w, h)
