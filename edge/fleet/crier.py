"""The site's plain topics. Each node tells whom it has seen, and one node tells the rest."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from edge.events import Event, encode
from edge.fleet import site
from edge.fleet.site import Seen
from edge.mqtt.link import Session
from edge.node.board import Board

FRESH_S = 5.0
MAX_SEEN_BYTES, MAX_TOPICS = 1000, 10_000
SEEN = f"{site.TOPIC}/seen/"


class Crier:
    def __init__(self, board: Board, forgotten: Callable[[str], bool]) -> None:
        self.seen: dict[str, Seen] = {}  # by person
        self._board, self._forgotten = board, forgotten
        self._sighted: dict[str, tuple[Seen | None, float]] = {}  # here, and not yet told
        self._reset()

    def _reset(self) -> None:
        self._retained: dict[str, Seen] = {}
        self._entities: dict[str, bytes] = {}
        self._totals: object = None
        self._checked: object = None
        self._described: object = None
        self._sweeping = False

    def sight(self, event: Event) -> None:
        """On the pipeline's thread."""
        if event.person and event.name and event.type in ("identified", "left", "retracted"):
            seen = Seen(event.name, event.node, event.time, event.type == "identified")
            if event.reason not in ("renamed", "replaced"):
                self._sighted[event.person] = (
                    None if event.type == "retracted" else seen,
                    time.monotonic(),
                )

    def begin(self, session: Session) -> None:
        self._reset()
        session.subscribe([f"{SEEN}+"], qos=0)

    def hear(self, topic: str, payload: bytes) -> None:
        if not topic.startswith(SEEN):
            if payload and len(self._entities) < MAX_TOPICS:
                self._entities.setdefault(topic, b"?")
                self._described = None
            return
        person = topic.removeprefix(SEEN)
        self._retained.pop(person, None)
        self._checked = None
        if not payload:
            self.seen.pop(person, None)
        elif len(payload) <= MAX_SEEN_BYTES and len(self._retained) < MAX_TOPICS:
            with suppress(msgspec.DecodeError, UnicodeError):
                self.seen[person] = self._retained[person] = msgspec.json.decode(payload, type=Seen)

    def step(self, session: Session, totals: dict[str, Any] | None) -> None:
        """Only the node that speaks for the site is given the totals."""
        for person in list(self._sighted):
            self._tell_sighting(session, person, *self._sighted.pop(person))
        people, config = self._board.people, self._board.config
        if people is not None and self._checked != (people, totals is None):
            self._checked = people, totals is None
            self._mend_sightings(session, dict(people), totals is not None)
        if totals is None:
            self._totals = self._described = None
            return
        if totals != self._totals:
            self._totals = totals
            session.publish(f"{site.TOPIC}/summary", encode(totals), retain=True)
        if people is not None and people is not self._described:
            self._describe(
                session,
                site.entities(config.discovery_prefix, people) if config.home_assistant else {},
            )
            self._described = people

    def _tell_sighting(self, session: Session, person: str, seen: Seen | None, at: float) -> None:
        known = self.seen.get(person)
        ours = not known or known.node == self._board.config.node
        fresh = time.monotonic() - at < FRESH_S
        if seen is None:
            if ours:
                self._say(session, person, None)
        elif ours or (seen.present if fresh else known and seen.time > known.time):
            self._say(session, person, seen)

    def _mend_sightings(self, session: Session, names: dict[str, str], speaking: bool) -> None:
        in_view, node = self._board.view[1].presence.names, self._board.config.node
        for person, seen in list(self.seen.items()):
            if person not in names:
                if self._forgotten(person):
                    self._say(session, person, None)
            elif seen.node == node or speaking:
                present = names[person] in in_view if seen.node == node else seen.present
                if (
                    right := replace(seen, name=names[person], present=present)
                ) != self._retained.get(person):
                    self._say(session, person, right)

    def _say(self, session: Session, person: str, seen: Seen | None) -> None:
        for table in (self.seen, self._retained):
            table.pop(person, None)
            if seen:
                table[person] = seen
        session.publish(SEEN + person, encode(seen) if seen else b"", retain=True)

    def _describe(self, session: Session, topics: dict[str, bytes]) -> None:
        for topic, payload in (dict.fromkeys(self._entities, b"") | topics).items():
            if self._entities.get(topic) != payload:
                session.publish(topic, payload, retain=True)
        self._entities = topics
        if not self._sweeping:
            self._sweeping = True
            session.subscribe(
                [f"{self._board.config.discovery_prefix}/+/{site.DEVICE}/+/config"], qos=0
            )
