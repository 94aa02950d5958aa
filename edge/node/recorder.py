"""Events on their way into the history. It is written on a thread, and only when there is news."""

import threading
import time

from edge import faults
from edge.capture.frame import Frame
from edge.events import Event, unix_time
from edge.history import DAY_S, History, Visit
from edge.node.board import Board
from edge.pipeline import Result

POLL_S, PRUNE_S, CLOSE_TIMEOUT_S = 0.5, 3600.0, 3.0
MAX_UNSAVED = 10_000


class Recorder:
    def __init__(self, board: Board) -> None:
        self._board, self._history = board, History(board.config.state_path)
        self._open: dict[int, Visit] = {}
        self._lock = threading.Lock()
        self._unsaved: dict[str, Visit] = {}
        self._named: dict[str, str | None] = {}
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._work, name="history", daemon=True)
        self._thread.start()

    def write(self, frame: Frame | None, result: Result) -> None:
        for event in result.events:
            self._take(event)

    def name(self, journey: str, person: str | None) -> None:
        """Give the journey's unnamed visits to this person, or take that back."""
        with self._lock:
            if len(self._named) < MAX_UNSAVED:
                self._named[journey] = person

    def close(self) -> None:
        self._stop.set()
        self._thread.join(CLOSE_TIMEOUT_S)

    def _take(self, event: Event) -> None:
        if event.type == "appeared":
            self._open[event.track] = Visit(event.id, event.node, unix_time(event.time))
        if not (before := self._open.get(event.track)):
            return
        own = None if event.type == "retracted" else event.person
        person = own or event.inferred_person or None
        visit = before._replace(
            person=person, inferred=person != own, journey=event.journey or before.journey
        )
        self._open[event.track] = visit
        if event.type == "left":
            del self._open[event.track]
            visit = visit._replace(until=visit.since + (event.duration_s or 0))
        if visit != before and (event.reason != "merged" or person):
            with self._lock:
                if len(self._unsaved) < MAX_UNSAVED:
                    self._unsaved[visit.id] = visit

    def _work(self) -> None:
        checked_at, due, stopping = time.time(), 0.0, False
        while not stopping:
            if time.monotonic() >= due:
                # A clock that leaps ahead for a while must not wipe the history.
                config, now = self._board.config, time.time()
                before = min(now, checked_at) - config.history_days * DAY_S
                checked_at, due = now, time.monotonic() + PRUNE_S
                with faults.borne("history", "old visits stay for now"):
                    self._history.prune(config.node, before)
            stopping = self._stop.wait(POLL_S)
            if self._unsaved or self._named:
                with faults.borne("history", "visits are saved once that is mended"):
                    self._save()

    def _save(self) -> None:
        with self._lock:
            visits, named = self._unsaved.copy(), self._named.copy()
        enrolled = self._board.enrolled
        if self._board.config.history_days:
            self._history.note(
                [visit for visit in visits.values() if enrolled(visit.person)],
                [pair for pair in named.items() if enrolled(pair[1])],
            )
        with self._lock:
            self._unsaved = {k: v for k, v in self._unsaved.items() if visits.get(k) is not v}
            self._named = dict(self._named.items() - named.items())
