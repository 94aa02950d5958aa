"""A run's totals: it adds them up, announces them, and for a camera keeps them in the ledger."""

import threading
import time
from collections.abc import Callable
from datetime import date
from typing import Any

from edge import faults
from edge.capture.frame import Frame
from edge.config import Config
from edge.count.ledger import Ledger, Watch
from edge.count.totals import Count, Occupancy, Sums, Totals, midnight, parse_occupancy
from edge.pipeline import Result

POLL_S, CLOSE_TIMEOUT_S = 0.25, 3.0
OUTAGE_S = 10.0  # frames that are further apart belong to two watches
MAX_UNSAVED = 200_000


class Bookkeeper:
    """The ledger is written on a thread of its own, and only when there is something new."""

    def __init__(
        self, config: Config, announce: Callable[[dict[str, Any]], None], *, live: bool
    ) -> None:
        self._node, self._announce = config.node, announce
        self._lock = threading.Lock()  # guards what follows; never held while the ledger is used
        self._totals = Totals(config, time.time())
        self._unsaved: list[Count] = []
        self._watch: tuple[float, float] | None = None  # from when to when frames have come
        self._ended: list[tuple[float, float]] = []
        self._announced: object = None
        self._stored_start: float | None = None
        self._stored = self._totals.occupancy
        self._ledger = Ledger(config.state_path) if live else None
        self._loaded, self._day = False, date.today()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._work, name="counts", daemon=True)
        self._round()
        if live:
            self._thread.start()

    def write(self, frame: Frame | None, result: Result) -> None:
        with self._lock:
            if self._ledger:
                self._extend_watch(frame)
                self._unsaved += result.counts[: MAX_UNSAVED - len(self._unsaved)]
            if result.counts or result.zones != self._totals.zones:
                self._totals.tick(frame.captured_at if frame else time.time())
                self._totals.zones = result.zones
                for count in result.counts:
                    self._totals.add(count)
                self._tell()

    def correct(self, text: str) -> None:
        """Set the occupancy. Raises ValueError if the text is not a number of people."""
        with self._lock:
            self._totals.occupancy = Occupancy(parse_occupancy(text), time.time())
            self._tell()

    def close(self) -> None:
        self._stop.set()
        if self._ledger:
            self._thread.join(CLOSE_TIMEOUT_S)

    def _extend_watch(self, frame: Frame | None) -> None:
        if self._watch and not (frame and abs(frame.captured_at - self._watch[1]) < OUTAGE_S):
            self._ended = [*self._ended[-1000:], self._watch]
            self._watch = None
        if frame:
            self._watch = self._watch[0] if self._watch else frame.captured_at, frame.captured_at

    def _tell(self) -> None:
        # Totals that start again from zero would pass for real ones.
        if (self._loaded or not self._ledger) and (
            now := self._totals.summary()
        ) != self._announced:
            self._announced = now
            self._announce(now)

    def _work(self) -> None:
        assert self._ledger
        while not self._stop.wait(POLL_S):
            self._round()
        self._round()
        self._ledger.close()

    def _round(self) -> None:
        if self._ledger:
            with faults.borne("counts", "counting goes on, and is saved once that is mended"):
                (self._save if self._loaded else self._load)(self._ledger)
        with self._lock:
            self._totals.tick(time.time())
            self._tell()

    def _load(self, ledger: Ledger) -> None:
        now = time.time()
        with ledger.transaction(write=True):
            ledger.close_watches(self._node)
            today = ledger.counts(self._node, midnight(date.fromtimestamp(now)), now)
            lifetime, stored = ledger.lifetime(self._node), ledger.occupancy(self._node)
            self._stored = stored or Occupancy(0, now)
            ledger.set_occupancy(self._node, self._stored)
        with self._lock:
            totals = self._totals
            totals.today, totals.lifetime, totals.occupancy = (
                Sums(today),
                Sums(lifetime),
                self._stored,
            )
            totals.tick(now)
            for count in self._unsaved:
                totals.add(count)
            self._loaded = True

    def _turn_day(self, ledger: Ledger) -> None:
        """A clock that has jumped may come back to a day that has counts."""
        self._day, now = date.today(), time.time()
        today = ledger.counts(self._node, midnight(self._day), now)
        with self._lock:
            self._totals.tick(now)
            today += [each for each in self._unsaved if date.fromtimestamp(each.at) == self._day]
            self._totals.today = Sums(today)

    def _save(self, ledger: Ledger) -> None:
        with self._lock:
            start = self._watch and self._watch[0]
            news = self._unsaved or self._ended or start != self._stored_start
            news = bool(news or self._totals.occupancy.people != self._stored.people)
        with ledger.transaction(write=news):
            stored = ledger.occupancy(self._node)
            if self._day != date.today():
                self._turn_day(ledger)
            with self._lock:
                if stored and stored != self._stored:  # `edgeid occupancy` has been at work
                    self._stored = self._totals.occupancy = stored
                counts, ended, watch = self._unsaved[:], self._ended[:], self._watch
                occupancy = self._totals.occupancy
            if not news:
                return
            ledger.add(self._node, counts)
            ledger.set_occupancy(self._node, occupancy)
            spans = [(*span, False) for span in ended] + ([(*watch, True)] if watch else [])
            places = [("line", name) for name in self._totals.lines]
            places += [("zone", name) for name in self._totals.zones]
            ledger.note(Watch(self._node, a, b, *span) for a, b in places for span in spans)
        with self._lock:
            del self._unsaved[: len(counts)], self._ended[: len(ended)]
            self._stored, self._stored_start = occupancy, watch and watch[0]
