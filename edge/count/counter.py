"""Visitors against the lines and the zones: their events, and what they add to the totals."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any

from edge.capture.frame import Frame
from edge.config import Config
from edge.count.places import Area, Passage
from edge.count.shapes import MAX_SHAPES, Shape, parse
from edge.count.totals import Count
from edge.events import EventType
from edge.recognize.gallery import Person
from edge.track.visitor import Visitor
from edge.visits import Visits

# The margin of hysteresis, in body heights or face sizes, and at most this share of the picture.
BODY_MARGIN, FACE_MARGIN, MOST_MARGIN = 0.12, 0.8, 0.06
CARRIED_MARGIN = 1.25  # between detections, the box of somebody who stops runs on a little
ZONE_SHARE = 0.7  # of that margin, on each side of a zone's edge
INSET_PX = 0.25  # feet that are cut off by the picture's edge stand just inside it
COUNTS_KEPT = 1000  # of one visitor, to take back if they turn out to be staff


@dataclass
class _Walk:
    passages: dict[str, Passage]
    entered_s: dict[str, float] = field(default_factory=dict)  # of the zones that hold it
    counts: deque[Count] = field(default_factory=lambda: deque(maxlen=COUNTS_KEPT))
    # Crossings wait until the visitor has appeared.
    untold: deque[tuple[str, str]] = field(default_factory=lambda: deque(maxlen=MAX_SHAPES))
    on_foot: bool = False
    staff: bool = False


class Counter:
    def __init__(self, config: Config, visits: Visits) -> None:
        self._visits = visits
        self._walks: dict[Visitor, _Walk] = {}
        self._counts: list[Count] = []
        self._size = (0, 0)
        self._lines: list[Shape] = []
        self._zones: list[Shape] = []
        self.reshape(config)

    def reshape(self, config: Config) -> None:
        """Those in view keep their place at each shape that stays as it was."""
        kept_lines, kept_zones = self._lines, self._zones
        self._lines, self._zones = parse("line", config.lines), parse("zone", config.zones)
        for visitor, walk in self._walks.items():
            for zone in kept_zones:
                if zone not in self._zones and zone.name in walk.entered_s:
                    self._exit(visitor, walk, zone.name)
            walk.passages = {
                line.name: walk.passages[line.name] if line in kept_lines else self._passage(line)
                for line in self._lines
            }
        self._all_staff = config.staff is True
        self._staff = {Person.named(name).name for name in config.staff_names}
        self._areas: dict[str, Area] = {}
        self._recount()

    def step(self, frame: Frame, visitors: list[Visitor]) -> None:
        if not (self._lines or self._zones):
            return
        size = frame.size
        if size != self._size or len(self._areas) != len(self._zones):
            self._size, self._areas = (
                size,
                {z.name: Area(z.fitted(size), size) for z in self._zones},
            )
        for visitor in visitors:
            if visitor not in self._walks:
                self._walks[visitor] = _Walk(
                    {line.name: self._passage(line) for line in self._lines}
                )
            walk = self._walks[visitor]
            self._note_staff(visitor, walk)
            if place := self._place(visitor, walk):
                self._cross(visitor, walk, *place)
                if visitor.present:
                    self._visit_zones(visitor, walk, *place)

    def leave(self, visitor: Visitor) -> None:
        if walk := self._walks.get(visitor):
            for zone in list(walk.entered_s):
                self._exit(visitor, walk, zone)
            del self._walks[visitor]

    def zones_of(self, visitor: Visitor) -> tuple[str, ...]:
        return tuple(self._walks[visitor].entered_s) if visitor in self._walks else ()

    def take_counts(self) -> list[Count]:
        counts, self._counts = self._counts, []
        return counts

    def _passage(self, line: Shape) -> Passage:
        return Passage(line.fitted(self._size), self._size)

    def _place(self, visitor: Visitor, walk: _Walk) -> tuple[complex, float] | None:
        """The point that is tested, and its margin."""
        body, face = visitor.shown_body, visitor.shown_face
        if body:
            point, margin = body.box.centre + 0.5j * body.box.h, BODY_MARGIN * body.box.h
            margin *= 1 if body.figure else CARRIED_MARGIN
        elif face and not visitor.body:
            point, margin = face.box.centre, FACE_MARGIN * face.box.size
        else:
            return None
        if walk.on_foot != bool(body):
            walk.on_foot = bool(body)
            for passage in walk.passages.values():
                passage.restart()
        x, y = (
            min(max(at, INSET_PX), side - INSET_PX)
            for at, side in zip((point.real, point.imag), self._size, strict=True)
        )
        return complex(x, y), min(margin, MOST_MARGIN * max(self._size))

    def _cross(self, visitor: Visitor, walk: _Walk, point: complex, margin: float) -> None:
        for line, passage in walk.passages.items():
            if direction := passage.step(point, margin, visitor.seen_s):
                walk.untold.append((line, direction))
        while visitor.present and walk.untold:
            line, way = walk.untold.popleft()
            self._say("crossed", visitor, walk, line=line, direction=way)
            self._count(walk, way, line)

    def _visit_zones(self, visitor: Visitor, walk: _Walk, point: complex, margin: float) -> None:
        for zone, area in self._areas.items():
            held = zone in walk.entered_s
            if area.holds(point, ZONE_SHARE * margin, held) == held:
                continue
            if held:
                self._exit(visitor, walk, zone)
            else:
                walk.entered_s[zone] = visitor.seen_s
                self._say("entered", visitor, walk, zone=zone)
                self._count(walk, "entered", zone)
                self._recount()

    def _exit(self, visitor: Visitor, walk: _Walk, zone: str) -> None:
        dwell_s = visitor.seen_s - walk.entered_s.pop(zone)
        self._say("exited", visitor, walk, zone=zone, dwell_s=round(dwell_s, 3))
        self._count(walk, "exited", zone, dwell_s)
        self._recount()

    def _note_staff(self, visitor: Visitor, walk: _Walk) -> None:
        """A name may come after the crossing, or be retracted."""
        name = self._visits.label(visitor)[0]
        staff = name is not None and (self._all_staff or name in self._staff)
        if staff != walk.staff:
            walk.staff = staff
            self._counts += [count.undone() if staff else count for count in walk.counts]
            self._recount()

    def _say(self, type: EventType, visitor: Visitor, walk: _Walk, **extra: Any) -> None:
        self._visits.say(type, visitor, staff=walk.staff, **extra)

    def _count(self, walk: _Walk, kind: str, place: str, dwell_s: float = 0.0) -> None:
        assert self._visits.frame
        walk.counts.append(Count(self._visits.frame.captured_at, kind, place, 1, dwell_s))
        if not walk.staff:
            self._counts.append(walk.counts[-1])

    def _recount(self) -> None:
        walks = [walk for walk in self._walks.values() if not walk.staff]
        self.zones = {z.name: sum(z.name in walk.entered_s for walk in walks) for z in self._zones}
