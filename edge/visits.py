"""The story of each track, as events: who has appeared, who they are, and who has left."""

import uuid
from dataclasses import dataclass
from typing import Any

from edge.capture.frame import Frame
from edge.events import Event, EventType, Presence, timestamp
from edge.recognize.gallery import Person
from edge.recognize.recognizer import Verdict
from edge.track.track import Track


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
        self._open: dict[Track, _Visit] = {}
        self._events: list[Event] = []

    def admit(self, tracks: list[Track]) -> None:
        for track in tracks:
            if track.present and track not in self._open:
                assert self.frame
                self._open[track] = _Visit(timestamp(self.frame.captured_at), self.frame.time_s)
                self._say("appeared", track)
                self._count()

    def record(self, verdict: Verdict) -> None:
        kind, track, person, confidence = verdict
        visit = self._open[track]
        match kind:
            case "identified":
                visit.person, visit.confidence, visit.unknown = person, confidence, False
                self._say("identified", track, since=visit.since)
            case "unknown":
                visit.unknown = True
                if not visit.told_unknown:
                    self._say("unknown", track)
                visit.told_unknown = True
            case "contradicted" | "forgotten":
                self._say("retracted", track, reason=kind)
                visit.person = visit.confidence = None
        self._count()

    def leave(self, track: Track, reason: str) -> None:
        if visit := self._open.get(track):
            duration_s = round(max(track.seen_s - visit.since_s, 0.0), 3)
            self._say("left", track, duration_s=duration_s, reason=reason)
            del self._open[track]
            self._count()

    def label(self, track: Track) -> tuple[str | None, bool]:
        """The track's name, and whether it is known to have none."""
        visit = self._open.get(track)
        name = visit.person.name if visit and visit.person else None
        return name, visit is not None and visit.unknown

    def take_events(self) -> list[Event]:
        events, self._events = self._events, []
        return events

    def _count(self) -> None:
        visits = self._open.values()
        names = tuple(sorted(visit.person.name for visit in visits if visit.person))
        self.presence = Presence(len(visits), names, sum(visit.unknown for visit in visits))

    def _say(self, type: EventType, track: Track, **extra: Any) -> None:
        assert self.frame
        visit, (width, height) = self._open[track], self.frame.size
        box = track.seen_box.clipped(width, height).scaled(1 / width, 1 / height)
        event = Event(
            id=uuid.uuid4().hex,
            type=type,
            node=self._node,
            time=timestamp(self.frame.captured_at),
            frame=self.frame.index,
            track=track.id,
            name=visit.person.name if visit.person else None,
            person=visit.person.id if visit.person else None,
            confidence=visit.confidence and round(visit.confidence, 3),
            box=tuple(round(value, 4) for value in box),
            **extra,
        )
        self._events.append(event)
