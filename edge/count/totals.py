"""Today's and lifetime totals, and the occupancy that follows from the doors. Times are Unix."""

from collections import defaultdict, deque
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

from edge.config import Config

MAX_OCCUPANCY = 1_000_000


class Count(NamedTuple):
    at: float
    kind: str  # "in" or "out" of a line; "entered" or "exited" of a zone
    place: str
    people: int
    dwell_s: float = 0.0

    def undone(self) -> "Count":
        return self._replace(people=-self.people, dwell_s=-self.dwell_s)


class Occupancy(NamedTuple):
    people: int
    since: float  # its last reset or correction


class Sums:
    def __init__(self, counts: Iterable[Count] = ()) -> None:
        self.people: defaultdict[tuple[str, str], int] = defaultdict(int)
        self._dwell_s: defaultdict[str, float] = defaultdict(float)
        for count in counts:
            self.add(count)

    def add(self, count: Count) -> None:
        self.people[count.kind, count.place] += count.people
        self._dwell_s[count.place] += count.dwell_s

    def line(self, name: str) -> dict[str, Any]:
        return {kind: self.people[kind, name] for kind in ("in", "out")}

    def zone(self, name: str) -> dict[str, Any]:
        exits = self.people["exited", name]
        mean_s = round(self._dwell_s[name] / exits, 1) if exits else None
        return {"visits": self.people["entered", name], "mean_dwell_s": mean_s}


class Totals:
    def __init__(self, config: Config, now: float) -> None:
        self.lines = config.line_names
        self.zones = dict.fromkeys(config.zone_names, 0)
        self._doors = self.lines if config.doors is None else config.doors
        self._reset = config.reset_time
        self.today, self.lifetime = Sums(), Sums()
        self.occupancy = Occupancy(0, now)
        self._day = date.fromtimestamp(now)
        self._unmatched: deque[Count] = deque(maxlen=100)  # exits from a room that was empty

    def add(self, count: Count) -> None:
        self.lifetime.add(count)
        if date.fromtimestamp(count.at) == self._day:
            self.today.add(count)
        people, since = self.occupancy
        if count.kind not in ("in", "out") or count.place not in self._doors:
            return
        if count.people < 0 and count.undone() in self._unmatched:
            self._unmatched.remove(count.undone())
        elif count.people > 0 or count.at >= since:
            people += count.people if count.kind == "in" else -count.people
            if people < 0:
                self._unmatched.append(count)
            self.occupancy = Occupancy(max(people, 0), since)

    def tick(self, now: float) -> None:
        if date.fromtimestamp(now) != self._day:
            self._day, self.today = date.fromtimestamp(now), Sums()
        self.occupancy = after_resets(self.occupancy, self._reset, now)

    def summary(self) -> dict[str, Any]:
        periods = {"today": self.today, "lifetime": self.lifetime}
        return {
            "occupancy": self.occupancy.people,
            "lines": {
                name: {key: sums.line(name) for key, sums in periods.items()} for name in self.lines
            },
            "zones": {
                name: {"occupancy": people}
                | {key: sums.zone(name) for key, sums in periods.items()}
                for name, people in self.zones.items()
            },
        }


def after_resets(occupancy: Occupancy, reset: time, now: float) -> Occupancy:
    moment = datetime.fromtimestamp(now)
    day = moment.date() - timedelta(days=moment.time() < reset)
    reset_at = datetime.combine(day, reset).timestamp()
    return Occupancy(0, reset_at) if occupancy.since < reset_at <= now else occupancy


def parse_occupancy(text: str) -> int:
    text = text.strip().removesuffix(".0")  # as Home Assistant's number entities send it
    if not (text.isdecimal() and len(text) < 10 and int(text) <= MAX_OCCUPANCY):
        raise ValueError(
            f"expected a number of people from 0 to {MAX_OCCUPANCY}, not {text[:20]!r}"
        )
    return int(text)


def midnight(day: date) -> float:
    return datetime.combine(day, time()).timestamp()
