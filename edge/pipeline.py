"""The whole job for one frame. It does no input or output, and its only clock is the frames'."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

from edge.arrays import Array
from edge.capture.frame import Frame
from edge.config import Config
from edge.count.counter import Counter
from edge.count.totals import Count
from edge.events import Event, EventType, Presence
from edge.framing.framer import Framer
from edge.geometry import Box
from edge.recognize.gallery import Person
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


class Likeness(NamedTuple):
    face: Array | None
    clothes: Array | None


class Pipeline:
    def __init__(
        self,
        config: Config,
        sight: Sight,
        recognizer: Recognizer | None,
        tracks: Iterator[int] | None = None,
    ) -> None:
        """`tracks` gives the ids."""
        self.sight, self.recognizer = sight, recognizer
        self.framer: Framer | None = None
        self.lap: Callable[[str], None] = lambda stage: None  # told as each stage ends
        visits = self._visits = Visits(config.node)
        self._visitors = Visitors(
            config.left_after_s, lambda v: bool(visits.label(v)[0]), tracks or count(1)
        )
        self._counter = Counter(config, visits)
        self._lessons: list[Lesson] = []

    def step(self, frame: Frame) -> Result:
        sight, recognizer, visits, lap = self.sight, self.recognizer, self._visits, self.lap
        visitors = self._visitors.visitors
        if visits.frame and visits.frame.full_size != frame.full_size:
            self._end_all("source_changed")
        visits.frame = frame
        sight.follow_faces(frame)
        lap("following")
        sight.find_faces(frame, recognizer.wanted(frame, visitors) if recognizer else [])
        lap("faces")
        sight.find_bodies(frame, self._visitors.faces_of_bodies())
        for visitor, reason in self._visitors.update(frame.time_s, sight.faces, sight.bodies):
            self._end(visitor, reason)
        visits.admit(visitors)
        lap("bodies")
        for verdict in recognizer.observe(frame, visitors[:]) if recognizer else ():
            if verdict.kind == "replaced":
                self._dismiss(verdict.visitor, "replaced")
            else:
                visits.record(verdict)
        lap("naming")
        self._counter.step(frame, visitors)
        shown = [visitor for visitor in visitors if visitor.shown_face or visitor.shown_body]
        sightings = [self._sighting(visitor, frame) for visitor in shown]
        window = self.framer.step(frame, sightings) if self.framer else None
        lap("counting and framing")
        return self._result(sightings, window)

    def reshape(self, config: Config) -> None:
        """Change to other lines, zones, masks and staff. The tracks go on."""
        self._counter.reshape(config)
        self.sight.mask(config)

    def overrule(self, track: int) -> Person | None:
        """Take a track's name from it for good. Returns whose it was."""
        visitor = self._visitor(track)
        verdict = self.recognizer.overrule(visitor) if self.recognizer and visitor else None
        if verdict:
            self._visits.record(verdict)
        return verdict.person if verdict else None

    def remark(self, type: EventType, track: int, **extra: Any) -> Event | None:
        """An event about a track that has appeared, for a stage beyond the pipeline."""
        visitor = self._visitor(track)
        return self._visits.event(type, visitor, **extra) if visitor and visitor.present else None

    def likeness(self, track: int, *, clothes: bool) -> Likeness:
        """What is known of how a track looks. Clothes may take a few embeddings."""
        visitor = self._visitor(track)
        worn = visitor.outfit if visitor and clothes else None
        return Likeness(
            self.recognizer.portrait(visitor) if self.recognizer and visitor else None,
            worn.vector if worn else None,
        )

    def remember(self, memory: Memory) -> None:
        """Change to another gallery. What follows from that is in the next result."""
        if self.recognizer:
            for verdict in self.recognizer.remember(memory, self._visitors.visitors):
                self._visits.record(verdict)

    def interrupt(self, reason: str) -> Result:
        """End every track, because the frames have stopped. More may follow."""
        self._end_all(reason)
        return self._result([])

    def _visitor(self, track: int) -> Visitor | None:
        return next((each for each in self._visitors.visitors if each.id == track), None)

    def _end_all(self, reason: str) -> None:
        for visitor in self._visitors.visitors[:]:
            self._dismiss(visitor, reason)
        self.sight.reset()

    def _dismiss(self, visitor: Visitor, reason: str) -> None:
        self._visitors.visitors.remove(visitor)
        self.sight.drop(visitor.face, visitor.body)
        self._end(visitor, reason)

    def _end(self, visitor: Visitor, reason: str) -> None:
        self._counter.leave(visitor)
        self._visits.leave(visitor, reason)
        if self.recognizer:
            self._lessons += self.recognizer.part(visitor)

    def _sighting(self, visitor: Visitor, frame: Frame) -> Sighting:
        name, unknown = self._visits.label(visitor)
        reason: Reason | None = None
        if not visitor.present:
            reason = "has not moved"
        elif not name:
            reason = self.recognizer.reason(visitor) if self.recognizer else "recognition off"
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
