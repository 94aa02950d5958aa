"""One node's part in the fleet, on a connection of its own, so that pictures never delay events."""

import secrets
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from itertools import count
from typing import Any

import msgspec
from msgspec import Struct

from edge import __version__, faults
from edge.capture.frame import Frame
from edge.fleet import site
from edge.fleet.crier import Crier
from edge.fleet.handoff import Handoff
from edge.fleet.journeys import Description, Journeys
from edge.fleet.membership import Key
from edge.fleet.records import key_of
from edge.fleet.replica import Replica
from edge.fleet.seal import MAX_BYTES, Newer, Seal
from edge.fleet.site import Presence, Summary
from edge.fleet.sync import Sync
from edge.mqtt.access import Access
from edge.mqtt.link import Link, Received, Session
from edge.nets.cards import Pack
from edge.node.board import Board
from edge.pipeline import Pipeline, Result
from edge.recognize.gallery import Gallery

POLL_S, BUSY_POLL_S, FAREWELL_S = 0.2, 0.05, 2.0
SUMMARY_GAP_S, DIGEST_GAP_S = 0.5, 3.0
GRACE_S = 0.5  # for the retained messages to come, before any is taken to be missing
ASTRAY_S, MOST_ASTRAY_S = 20.0, 3600.0  # out of step for so long, it reads the records again
MAX_INBOX, MAX_INBOX_BYTES, MAX_DESCRIPTIONS, MAX_NODES = 20_000, 32 << 20, 500, 1000


class Tracks(Struct):
    run: str
    serial: int  # rises, so that a replay is noticed
    tracks: list[Description]


class Member:
    def __init__(
        self,
        access: Access,
        key: Key,
        board: Board,
        pack: Pack,
        rename: Callable[[str, str | None], None],
    ) -> None:
        self._board, self._node, self._former = board, board.config.node, key.former
        seal = self._seal = Seal(key)
        self._sync = Sync(Replica(Gallery(board.config.state_path)), seal)
        self._crier = Crier(board, self._forgotten)
        models = pack.embedder_mark, pack.body_embedder.sha256[:8]
        self._handoff = Handoff(
            Journeys(self._node, models, pack.embedder.same_person_cosine), board, rename
        )
        self._run, self._serials = secrets.token_hex(8), count()
        self._inbox: deque[Received] = deque()
        self._bytes_in = self._bytes_read = 0
        self._heard: deque[Description] = deque(maxlen=MAX_DESCRIPTIONS)
        self._to_tell: deque[Description] = deque(maxlen=MAX_DESCRIPTIONS)
        self._in_view: tuple[str, ...] = ()
        self._summaries: dict[str, Summary] = {}
        self._runs: dict[str, str] = {}  # of the nodes that are online
        self._serial_of: dict[str, int] = {}
        self._connected = False
        topic = self._topic("online")
        self._will = topic, seal.close(topic, Presence(self._node, None))
        self._link = Link("fleet", access, self._will, self._receive, self._serve)
        self._link.start()

    def step(self, frame: Frame | None, result: Result, pipeline: Pipeline) -> Result:
        """On the pipeline's thread."""
        now, journeys = time.monotonic(), self._handoff.journeys
        while self._heard:
            journeys.hear(self._heard.popleft(), now)
        result = self._handoff.step(result, pipeline, now)
        for event in result.events:
            self._crier.sight(event)
        if outgoing := journeys.take_outgoing():
            self._in_view = tuple(sorted(own.journey for own in journeys.open.values()))
            if self._connected:
                self._to_tell.extend(outgoing)
                self._link.wake.set()
        return result

    def status(self) -> dict[str, Any]:
        summaries, runs, names = (
            self._summaries.copy(),
            self._runs.copy(),
            dict(self._board.people or ()),
        )
        return {
            "member": True,
            "connected": self._connected,
            "people": len(names),
            "dropped": {kind: self._seal.dropped[kind] for kind in ("bad", "newer")},
            "received_bytes": self._bytes_in,
            "site": site.totals(summaries.values(), set(runs), date.today()),
            "nodes": [
                {
                    "node": node,
                    "online": node in runs,
                    "version": each.version,
                    "in_step": node == self._node or each.digest == self._sync.digest,
                    "in_view": len(each.journeys) * (node in runs),
                }
                for node, each in sorted(summaries.items())
            ],
            "seen": [
                msgspec.structs.asdict(seen) | {"name": names[person], "person": person}
                for person, seen in self._crier.seen.copy().items()
                if person in names
            ],
        }

    def close(self) -> None:
        self._link.close(FAREWELL_S)

    def _topic(self, kind: str) -> str:
        return f"{self._seal.prefix}{kind}/{self._seal.tag('node', self._node)}"

    def _forgotten(self, person: str) -> bool:
        record = self._sync.own.get(key_of(person))
        return record is not None and not record.enrolled

    def _receive(self, message: Received) -> None:
        size = len(message.payload)
        full = len(self._inbox) >= MAX_INBOX or self._bytes_in - self._bytes_read > MAX_INBOX_BYTES
        if full or size > MAX_BYTES:
            self._seal.dropped["bad"] += 1
        else:
            self._bytes_in += size
            self._inbox.append(message)
            if "/nodes/" not in message.topic:  # there are many, and they can wait for the poll
                self._link.wake.set()

    def _serve(self, session: Session) -> None:
        self._begin(session)
        began, busy, patience_s = time.monotonic(), True, ASTRAY_S
        agreed_at = began
        try:
            while self._link.turn(session, BUSY_POLL_S if busy else POLL_S):
                self._read(session)
                self._tell_tracks(session)
                with faults.borne("sharing", "the gallery is out of step with the fleet"):
                    busy = self._sync.step(session)
                now = time.monotonic()
                self._tell_summary(session, now)
                if now - began > GRACE_S:
                    self._crier.step(session, self._totals())
                if all(
                    self._summaries[n].digest == self._sync.digest
                    for n in self._runs.keys() & self._summaries
                ):
                    agreed_at, patience_s = now, ASTRAY_S
                elif now - agreed_at > patience_s and not busy:
                    agreed_at, patience_s = now, min(2 * patience_s, MOST_ASTRAY_S)
                    self._sync.begin(session)
            self._tell_tracks(session)
            self._crier.step(session, self._totals(leaving=True))
            session.publish(*self._will, retain=True)
            session.settle()
        finally:
            self._connected, self._runs = False, {}

    def _begin(self, session: Session) -> None:
        faults.clear("fleet")
        self._told: Summary | None = None
        self._told_at = self._digest_at = float("-inf")
        self._to_tell.clear()
        prefix = self._seal.prefix
        session.subscribe([f"{prefix}online/+", f"{prefix}nodes/+", f"{prefix}tracks/+"], qos=0)
        self._publish(session, "online", Presence(self._node, self._run), retain=True)
        if self._former:
            session.subscribe([f"{self._former}#"])
            session.settle()
            session.unsubscribe([f"{self._former}#"])
        self._crier.begin(session)
        self._sync.begin(session)
        self._connected = True

    def _read(self, session: Session) -> None:
        for _ in range(len(self._inbox)):
            message = self._inbox.popleft()
            topic, payload = message.topic, message.payload
            self._bytes_read += len(payload)
            if self._former and topic.startswith(self._former):
                if message.retain:
                    session.publish(topic, b"", retain=True)
            elif not topic.startswith(self._seal.prefix):
                self._crier.hear(topic, payload)
            else:
                with suppress(Newer):
                    self._hear(session, topic, payload, message.retain)

    def _hear(self, session: Session, topic: str, payload: bytes, retained: bool) -> None:
        seal, kind = self._seal, topic.removeprefix(self._seal.prefix).partition("/")[0]
        if kind == "online":
            presence = seal.open(topic, payload, Presence)
            if topic == self._will[0] and not retained and not (presence and presence.run):
                self._publish(session, "online", Presence(self._node, self._run), retain=True)
            elif presence and presence.run and len(self._runs) < MAX_NODES:
                self._runs[presence.node] = presence.run
            elif presence:
                self._serial_of.pop(self._runs.pop(presence.node, ""), None)
            self._sync.nodes = max(self._sync.nodes, len(self._runs))
        elif kind == "nodes":
            if (summary := seal.open(topic, payload, Summary)) and len(self._summaries) < MAX_NODES:
                self._summaries[summary.node] = summary
            if topic == self._topic("nodes") and not summary:
                self._told = None
        elif kind == "tracks":
            if (told := seal.open(topic, payload, Tracks)) and told.run != self._run:
                if told.run in self._runs.values() and told.serial > self._serial_of.get(
                    told.run, -1
                ):
                    self._serial_of[told.run] = told.serial
                    self._heard.extend(told.tracks)
                else:
                    seal.dropped["bad"] += 1
        else:
            self._sync.hear(topic, payload)

    def _tell_tracks(self, session: Session) -> None:
        if tracks := [self._to_tell.popleft() for _ in range(len(self._to_tell))]:
            self._publish(session, "tracks", Tracks(self._run, next(self._serials), tracks))

    def _tell_summary(self, session: Session, now: float) -> None:
        if now - self._told_at < SUMMARY_GAP_S:
            return
        counts, doors, told = self._board.counts, self._board.config.doors, self._told
        if not told or told.digest == self._sync.digest:
            self._digest_at = now
        # Every node's digest changes with each enrolment, so it waits, and lets that through first.
        waiting = now - self._digest_at < min(DIGEST_GAP_S, 0.1 * self._sync.nodes)
        sums = (site.over_doors(counts, doors, period) for period in ("today", "lifetime"))
        digest = told.digest if told and waiting else self._sync.digest
        summary = Summary(
            self._node, __version__, digest, self._in_view, date.today().isoformat(), *sums
        )
        if summary != told and (
            counts or not self._board.config.lines
        ):  # zeros would pass for real
            self._told, self._told_at = summary, now
            self._publish(session, "nodes", summary, retain=True)

    def _totals(self, *, leaving: bool = False) -> dict[str, Any] | None:
        """Only for the node that speaks for the site: the first by name of those online."""
        if min(self._runs, default=None) != self._node:
            return None
        online = set(self._runs) - ({self._node} if leaving else set())
        return site.totals(self._summaries.values(), online, date.today())

    def _publish(
        self, session: Session, kind: str, message: object, *, retain: bool = False
    ) -> None:
        topic = self._topic(kind)
        session.publish(topic, self._seal.close(topic, message), retain=retain)
