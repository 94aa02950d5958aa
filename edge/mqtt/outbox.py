"""Events that the broker has not yet taken. Those that wait go to disk, and outlast a kill."""

import threading
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from edge import faults, stores
from edge.errors import EdgeError
from edge.events import Event, encode

SPILL_S, LATE_S = 0.2, 2.0
MAX_STORED, MAX_HELD, BATCH = 50_000, 10_000, 200
FORMAT = stores.Format(
    "outbox",
    b"EdOb",
    (
        (
            """CREATE TABLE events (place INTEGER PRIMARY KEY AUTOINCREMENT,
                id TEXT NOT NULL UNIQUE, node TEXT NOT NULL, person TEXT,
                raised REAL NOT NULL, event BLOB NOT NULL)""",
        ),
    ),
)


class Waiting(NamedTuple):
    event: Event
    raised: float  # Unix time
    place: int = 0  # on disk

    @property
    def payload(self) -> bytes:
        late = abs(time.time() - self.raised) > LATE_S
        return encode(replace(self.event, late=True) if late else self.event)


def path_in(state_dir: Path) -> Path:
    return state_dir / "outbox.sqlite3"


def erase(state_dir: Path, person: str) -> None:
    FORMAT.delete(path_in(state_dir), "events WHERE person = ?", person)


class Outbox:
    """The disk holds the older events and memory the newer, so a prompt broker costs no write."""

    def __init__(
        self, state_dir: Path | None, node: str, enrolled: Callable[[str | None], bool]
    ) -> None:
        """With no folder, everything stays in memory."""
        self.overflowed = False
        self._path, self._node = state_dir and path_in(state_dir), node
        self._enrolled = enrolled
        self._held: dict[str, Waiting] = {}  # changed only by single operations, which are atomic
        self._disk = threading.Lock()  # `add` never waits for it
        self._stored = self._path is not None  # may there be events on disk?
        self._sent_place = 0  # so that a disk which refuses deletions repeats nothing
        self._added, self._stop = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._work, name="outbox", daemon=True)
        if self._path:
            self._thread.start()

    @property
    def empty(self) -> bool:
        return not (self._held or self._stored)

    def add(self, event: Event) -> None:
        if len(self._held) < MAX_HELD:
            self._held[event.id] = Waiting(event, time.time())
            self._added.set()
        else:
            self.overflowed = True
            faults.report("overflow", f"{MAX_HELD} events wait in memory, so newer ones are lost")

    def batch(self) -> list[Waiting]:
        """The oldest events. They stay until `delivered`."""
        with self._disk:
            if self._stored:
                with faults.borne("outbox", "the events in it wait for the next start"):
                    if stored := self._read():
                        return stored
                self._stored = False
            return list(islice(self._held.copy().values(), BATCH))

    def delivered(self, batch: list[Waiting]) -> None:
        faults.clear("overflow")
        with self._disk:
            spilt = [each.event.id for each in batch if not self._held.pop(each.event.id, None)]
            self._sent_place = max(self._sent_place, batch[-1].place)
            if spilt and self._path:
                with faults.borne("outbox", "some events may be sent twice"):
                    FORMAT.delete(
                        self._path, f"events WHERE id IN (?{', ?' * len(spilt[1:])})", *spilt
                    )

    def close(self) -> int:
        """Returns how many events are lost."""
        self._stop.set()
        self._added.set()
        if self._path:
            self._thread.join(3)
        return len(self._held)

    def _read(self) -> list[Waiting]:
        assert self._path
        with FORMAT.transaction(self._path) as db:
            rows = db.execute(
                """SELECT event, raised, place FROM events WHERE node = ? AND place > ?
                ORDER BY place LIMIT ?""",
                (self._node, self._sent_place, BATCH),
            ).fetchall()
        try:
            return [Waiting(msgspec.json.decode(data, type=Event), *rest) for data, *rest in rows]
        except (msgspec.DecodeError, TypeError) as error:
            raise EdgeError(f"{self._path}: damaged: {error}") from error

    def _work(self) -> None:
        while not self._stop.is_set():
            if not self._held:
                self._added.wait()
            self._added.clear()
            waiting = next(iter(self._held.copy()), None)
            if self._stop.wait(SPILL_S) or waiting in self._held:
                self._spill()
        self._spill()

    def _spill(self) -> None:
        if not self._held:
            return
        assert self._path
        with self._disk, faults.borne("outbox", "events wait in memory, and a restart loses them"):
            held = self._held.copy()
            with FORMAT.transaction(self._path, write=True) as db:
                db.executemany(
                    "INSERT OR IGNORE INTO events VALUES (NULL, ?, ?, ?, ?, ?)",
                    (
                        (event.id, self._node, event.subject, raised, encode(event))
                        for event, raised, _ in held.values()
                        if self._enrolled(event.subject)
                    ),
                )
                oldest = "place <= (SELECT max(place) FROM events) - ?"
                if db.execute(f"DELETE FROM events WHERE {oldest}", (MAX_STORED,)).rowcount:
                    faults.report("overflow", f"{MAX_STORED} events wait, so the oldest are lost")
            self._stored = True
            for id in held:
                del self._held[id]
