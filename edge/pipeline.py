"""The whole job for one frame. It does no input or output, and its only clock is the frames'."""

from collections.abc import Sequence
from typing import NamedTuple

from edge.capture.frame import Frame
from edge.config import Config
from edge.count.counter import Counter
from edge.count.totals import Count
from edge.events import Event, Presence
from edge.framing.framer import Framer
from edge.geometry import Box
from edge.recognize.identity import Lesson
from edge.recognize.memory import Memory
from edge.recognize.reasons import Reason
from edge.recognize.recognizer import Recognizer
from edge.sightings import Sighting
from edge.track.sight import Sight
from edge.track.visitor import Visitor
from edge.track.visitors import Visitors
from edge.visits import Visits


class Result(NamedTuple):
    events: list[Event]
    presence: Presence
    sightings: list[Sighting]
    lessons: Sequence[Lesson] = ()
    counts: Sequence[Count] = ()  # changes to the totals
    zones: dict[str, int] = {}  # noqa: RUF012 - how many are in each; never changed in place
    window: Box | None = None  # of the framing, in source pixels


class Pipeline:
    def __init__(
        self,
        config: Config,
        sight: Sight,
        recognizer: Recognizer | None,
        framer: Framer | None = None,
    ) -> None:
        self._sight, self._recognizer, self._framer = sight, recognizer, framer
        self._visits = Visits(config.node)
        self._visitors = Visitors(config.left_after_s, lambda v: bool(self._visits.label(v)[0]))
        self._counter = Counter(config, self._visits)
        self._lessons: list[Lesson] = []

    def step(self, frame: Frame) -> Result:
        sight, recognizer, visits = self._sight, self._recognizer, self._visits
        visitors = self._visitors.visitors
        if visits.frame and visits.frame.full_size != frame.full_size:
            self._end_all("source_changed")
        visits.frame = frame
        sight.follow_faces(frame)
        sight.find_faces(frame, recognizer.wanted(frame, visitors) if recognizer else [])
        sight.find_bodies(frame, self._visitors.faces_of_bodies())
        for visitor, reason in self._visitors.update(frame.time_s, sight.faces, sight.bodies):
            self._end(visitor, reason)
        visits.admit(visitors)
        for verdict in recognizer.observe(frame, visitors[:]) if recognizer else ():
            if verdict.kind == "replaced":
                self._dismiss(verdict.visitor, "replaced")
            else:
                visits.record(verdict)
        self._counter.step(frame, visitors)
        shown = [visitor for visitor in visitors if visitor.shown_face or visitor.shown_body]
        sightings = [self._sighting(visitor, frame) for visitor in shown]
        return self._result(
            sightings, self._framer.step(frame, sightings) if self._framer else None
        )

    def remember(self, memory: Memory) -> None:
        """Change to another gallery. What follows from that is in the next result."""
        if self._recognizer:
            for verdict in self._recognizer.remember(memory, self._visitors.visitors):
                self._visits.record(verdict)

    def interrupt(self, reason: str) -> Result:
        """End every track, because the frames have stopped. More may follow."""
        self._end_all(reason)
        return self._result([])

    def _end_all(self, reason: str) -> None:
        for visitor in self._visitors.visitors[:]:
            self._dismiss(visitor, reason)
        self._sight.reset()

    def _dismiss(self, visitor: Visitor, reason: str) -> None:
        self._visitors.visitors.remove(visitor)
        self._sight.drop(visitor.face, visitor.body)
        self._end(visitor, reason)

    def _end(self, visitor: Visitor, reason: str) -> None:
        self._counter.leave(visitor)
        self._visits.leave(visitor, reason)
        if self._recognizer:
            self._lessons += self._recognizer.part(visitor)

    def _sighting(self, visitor: Visitor, frame: Frame) -> Sighting:
        name, unknown = self._visits.label(visitor)
        reason: Reason | None = None
        if not visitor.present:
            reason = "has not moved"
        elif not name:
            reason = self._recognizer.reason(visitor) if self._recognizer else "recognition off"
        face, body, zoom = visitor.shown_face, visitor.shown_body, frame.zoom
        return Sighting(
            visitor.id,
            face.box.scaled(zoom, zoom) if face else None,
            body.box.scaled(zoom, zoom) if body else None,
            name,
            unknown,
            reason,
            face.eye_distance_px * zoom if face else 0.0,
            max(visitor.doubted_s, visitor.jolted_s),
            self._counter.zones_of(visitor),
        )

    def _result(self, sightings: list[Sighting], window: Box | None = None) -> Result:
        lessons, self._lessons = self._lessons, []
        events, counts = self._visits.take_events(), self._counter.take_counts()
        return Result(
            events, self._visits.presence, sightings, lessons, counts, self._counter.zones, window
        )
