"""The story of each visitor, as events: who has appeared, who they are, and who has left."""

import uuid
from dataclasses import dataclass
from typing import Any

from edge.capture.frame import Frame
from edge.events import Event, EventType, Presence, timestamp
from edge.recognize.gallery import Person
from edge.recognize.recognizer import Verdict
from edge.track.visitor import Visitor


@dataclass
class _Visit:
    since: str
    since_s: float
    person: Person | None = None
    confidence: float | None = None
    unknown: bool = False
    told_unknown: bool = False


class Visits:
    def __init__(self, node: str) -> None:
        self.frame: Frame | None = None  # the latest, which dates the events
        self.presence = Presence()
        self._node = node
        self._open: dict[Visitor, _Visit] = {}
        self._events: list[Event] = []

    def admit(self, visitors: list[Visitor]) -> None:
        for visitor in visitors:
            if visitor.present and visitor not in self._open:
                assert self.frame
                self._open[visitor] = _Visit(timestamp(self.frame.captured_at), self.frame.time_s)
                self.say("appeared", visitor)
                self._count()

    def record(self, verdict: Verdict) -> None:
        kind, visitor, person, confidence = verdict
        visit = self._open[visitor]
        match kind:
            case "identified":
                visit.person, visit.confidence, visit.unknown = person, confidence, False
                self.say("identified", visitor, since=visit.since)
            case "unknown":
                visit.unknown = True
                if not visit.told_unknown:
                    self.say("unknown", visitor)
                visit.told_unknown = True
            case _:
                self.say("retracted", visitor, reason=kind)
                visit.person = visit.confidence = None
        self._count()

    def leave(self, visitor: Visitor, reason: str) -> None:
        if visit := self._open.get(visitor):
            duration_s = round(max(visitor.seen_s - visit.since_s, 0.0), 3)
            self.say("left", visitor, duration_s=duration_s, reason=reason)
            del self._open[visitor]
            self._count()

    def label(self, visitor: Visitor) -> tuple[str | None, bool]:
        """The visitor's name, and whether it is known to have none."""
        visit = self._open.get(visitor)
        name = visit.person.name if visit and visit.person else None
        return name, visit is not None and visit.unknown

    def take_events(self) -> list[Event]:
        events, self._events = self._events, []
        return events

    def _count(self) -> None:
        visits = self._open.values()
        names = tuple(sorted(visit.person.name for visit in visits if visit.person))
        self.presence = Presence(len(visits), names, sum(visit.unknown for visit in visits))

    def say(self, type: EventType, visitor: Visitor, **extra: Any) -> None:
        self._events.append(self.event(type, visitor, **extra))

    def event(self, type: EventType, visitor: Visitor, **extra: Any) -> Event:
        assert self.frame
        visit, (width, height) = self._open[visitor], self.frame.size
        box = visitor.seen_box.clipped(width, height).scaled(1 / width, 1 / height)
        return Event(
            id=uuid.uuid4().hex,
            type=type,
            node=self._node,
            time=timestamp(self.frame.captured_at),
            frame=self.frame.index,
            track=visitor.id,
            name=visit.person.name if visit.person else None,
            person=visit.person.id if visit.person else None,
            confidence=visit.confidence and round(visit.confidence, 3),
            box=tuple(round(value, 4) for value in box),
            **extra,
        )
