"""One node on the broker: its events, its retained state and its commands."""

import logging
import threading
import time
from collections import deque
from collections.abc import Mapping
from itertools import count
from typing import NamedTuple

from edge import faults
from edge.capture.frame import Frame
from edge.errors import EdgeError, InputError
from edge.events import encode
from edge.mqtt.access import Access
from edge.mqtt.claim import Claim
from edge.mqtt.commands import Commands, Obey
from edge.mqtt.link import Link, Received, Session
from edge.mqtt.outbox import LATE_S, Outbox
from edge.node.board import Board
from edge.pipeline import Result

log = logging.getLogger(__name__)

MAX_QUEUED, MAX_ALERTS = 1000, 100
FIRST_TRY_S, FLUSH_S, FAREWELL_S = 2.0, 5.0, 2.0


class _Message(NamedTuple):
    topic: str
    payload: bytes
    retain: bool = False


class Broker:
    """Only `flush` and `close` wait. Topics are whole, and `prefix` begins the node's own."""

    def __init__(self, access: Access, board: Board, obey: Obey) -> None:
        config, self._board, self._url = board.config, board, access.url
        self.prefix = f"edgeid/{config.node}/"
        self.refusal: InputError | None = None  # set if its name was taken from the start
        self._birth = f"{config.discovery_prefix}/status"
        self._outbox = Outbox(
            config.state_path if board.live else None, config.node, board.enrolled
        )
        self._claim = Claim(self.prefix + "claim", config.node)
        self._commands = Commands(obey, lambda answer: self.send("result", encode(answer)))
        self._lock = threading.Lock()  # guards what follows
        self._connected = self._idle = False
        self._state: dict[str, bytes] = {}
        self._queued: dict[object, _Message] = {}  # by topic, where a newer one makes it needless
        self._serials = count()
        self._alerts: deque[tuple[str, bytes, float]] = deque(maxlen=MAX_ALERTS)
        self._owned: list[str] = []
        self._posted: tuple[object, ...] = ()
        self._presence = board.view[1].presence
        self._post()
        will = self.prefix + "availability", b"offline"
        self._link = Link("broker", access, will, self._receive, self._serve)
        self._link.start()
        if not board.live:  # a file would be over before its first presence was told
            self._link.tried.wait(FIRST_TRY_S)

    @property
    def connected(self) -> bool:
        return self._connected

    def write(self, frame: Frame | None, result: Result) -> None:
        for event in result.events:
            self._outbox.add(event)
        self._presence = result.presence
        if self._post() or result.events:
            self._rouse()

    def retain(self, topics: Mapping[str, bytes]) -> None:
        """An empty payload clears its topic."""
        with self._lock:
            for topic, payload in topics.items():
                if self._state.get(topic, b"") != payload:
                    self._state[topic] = payload
                    each = topic == self.prefix + "presence" and len(self._queued) < MAX_QUEUED
                    self._queue(_Message(topic, payload, True), supersede=not each)
                    if not payload:
                        del self._state[topic]

    def own(self, filters: list[str]) -> None:
        """Clear what an earlier run retained on these topics, if this one has not."""
        self._owned = filters
        self._rouse()

    def send(self, name: str, payload: bytes, *, supersede: bool = False) -> None:
        """Not retained, and dropped if the broker is away."""
        with self._lock:
            if len(self._queued) < MAX_QUEUED:
                self._queue(_Message(self.prefix + name, payload), supersede)

    def alert(self, name: str, payload: bytes) -> None:
        """It arrives at once or never."""
        self._alerts.append((self.prefix + name, payload, time.monotonic() + LATE_S))
        self._rouse()

    def flush(self) -> None:
        """Wait until the broker has taken every event, or fail."""
        deadline = time.monotonic() + FLUSH_S
        self._post()
        while not (self._idle and self._outbox.empty) or self._outbox.overflowed:
            if self.refusal:
                raise self.refusal
            if time.monotonic() > deadline:
                why = self._link.fault or "it is too slow"
                raise EdgeError(f"broker {self._url} has not taken the events: {why}")
            time.sleep(0.01)

    def close(self) -> None:
        self._commands.close()
        self._link.close(FAREWELL_S)
        if lost := self._outbox.close():
            log.warning("broker %s: %d events were not delivered", self._url, lost)

    def _post(self) -> bool:
        board = self._board
        news = board.available, self._presence, board.counts, board.health, board.privacy
        if news == self._posted:
            return False
        self._posted = news
        topics = {
            "availability": b"online" if board.available else b"offline",
            "presence": encode(self._presence),
            "counts": encode(board.counts) if board.counts else b"",
            "health": encode(board.health) if board.health else b"",
            "privacy": (b"ON" if board.privacy else b"OFF") * board.live,
        }
        self.retain({self.prefix + name: payload for name, payload in topics.items()})
        return True

    def _queue(self, message: _Message, supersede: bool = True) -> None:
        if self._connected:
            key = message.topic if supersede else next(self._serials)
            self._queued.pop(key, None)
            self._queued[key] = message
            self._rouse()

    def _rouse(self) -> None:
        self._idle = False
        self._link.wake.set()

    def _restate(self) -> None:
        for topic, payload in self._state.items():
            self._queue(_Message(topic, payload, True))

    def _receive(self, message: Received) -> None:
        topic, payload = message.topic, message.payload
        if topic.startswith(self.prefix + "set/"):
            self._commands.take(message)
        elif topic == self._claim.topic:
            if not message.retain:
                self._claim.hear(payload)
                self._link.wake.set()
        else:
            with self._lock:
                if topic == self._birth:
                    if payload == b"online" and not message.retain:
                        self._restate()
                elif topic == self.prefix + "availability":
                    if not message.retain and payload != self._state[topic]:  # a dead run's will
                        self._queue(_Message(topic, self._state[topic], True))
                elif message.retain and payload and topic not in self._state:
                    self._queue(_Message(topic, b"", True))

    def _serve(self, session: Session) -> None:
        try:
            self._claim.make(session)
        except InputError as error:
            self.refusal = None if self._claim.held else error
            raise
        self.refusal = None
        faults.clear("broker")
        faults.clear("access")
        log.info("broker %s: connected", self._url)
        with self._lock:
            self._connected = True
            self._restate()
        session.subscribe([self.prefix + "set/+", self.prefix + "availability", self._birth])
        self._link.tried.set()
        try:
            swept: list[str] = []
            while self._link.turn(session, 60):
                if swept != self._owned:
                    session.subscribe(swept := self._owned)
                self._deliver(session)
            self._deliver(session)
            session.publish(self.prefix + "availability", b"offline", retain=True)
            session.settle()  # a clean goodbye cancels the will, so `offline` has to arrive first
        finally:
            with self._lock:
                self._connected = self._idle = False
                self._queued.clear()

    def _deliver(self, session: Session) -> None:
        """A batch at a time, so that what is newer can still take the place of what waits."""
        while session.up:
            self._claim.defend(session)
            events = self._outbox.batch()
            with self._lock:
                messages, self._queued = list(self._queued.values()), {}
                alerts = [self._alerts.popleft() for _ in range(len(self._alerts))]
                self._idle = not (events or messages or alerts)
                if self._idle:
                    return
            first = [each for each in messages if each.topic == self.prefix + "availability"]
            told = [_Message(self.prefix + "events", each.payload) for each in events]
            rest = [each for each in messages if each not in first]
            # Only an answer shows that the broker has not stalled.
            probe = [_Message(self.prefix + "alive", b"online")] * bool(alerts)
            for topic, payload, retain in (*first, *told, *rest, *probe):
                session.publish(topic, payload, retain=retain)
            if session.settle() and events:
                self._outbox.delivered(events)
            for topic, payload, stale_at in alerts:
                if time.monotonic() < stale_at:
                    session.publish(topic, payload)
