"""Arrivals, departures and strangers, as a household thinks of them. Its only clock is `now_s`."""

from typing import Any

from edge.config import Config
from edge.events import Event

Notice = dict[str, Any]


class Comings:
    """Somebody is home until they have been away for the hold. A stranger gets a grace."""

    def __init__(self) -> None:
        self.home: dict[str, str] = {}  # names by id
        self.occupied = False
        self._named: dict[int, str] = {}  # ids by track
        self._away_s: dict[str, float] = {}
        self._suspects: dict[int, tuple[float, Event]] = {}
        self._seen_s = float("-inf")

    def step(self, events: list[Event], in_view: int, now_s: float, config: Config) -> list[Notice]:
        notices = [notice for event in events if (notice := self._take(event, now_s))]
        if in_view:
            self._seen_s = now_s
        self.occupied = now_s - self._seen_s <= config.presence_hold_s
        for person in [p for p, at in self._away_s.items() if now_s - at >= config.presence_hold_s]:
            del self._away_s[person]
            notices.append(
                {"event_type": "departed", "name": self.home.pop(person), "person": person}
            )
        for track, (since_s, event) in list(self._suspects.items()):
            if now_s - since_s >= config.stranger_grace_s:
                del self._suspects[track]
                notices.append(_notice("stranger", event))
        return notices

    def _take(self, event: Event, now_s: float) -> Notice | None:
        track, person = event.track, event.person
        if event.type == "unknown":
            self._suspects[track] = now_s, event
        elif event.type == "identified" and person and event.name:
            self._suspects.pop(track, None)
            self._away_s.pop(person, None)
            new, self._named[track], self.home[person] = person not in self.home, person, event.name
            return _notice("arrived", event) if new else None
        elif event.type in ("left", "retracted"):
            if event.reason == "merged":
                self._suspects.pop(track, None)
            person = self._named.pop(track, None)
            if person and person not in self._named.values():
                if event.reason in ("forgotten", "wrong"):
                    del self.home[person]
                else:
                    self._away_s[person] = now_s
        return None

    def keep_only(self, enrolled: set[str]) -> None:
        for person in self._away_s.keys() - enrolled:
            del self._away_s[person], self.home[person]


def _notice(kind: str, event: Event) -> Notice:
    keys = "name", "person", "confidence", "track", "time"
    return {"event_type": kind} | {key: getattr(event, key) for key in keys}
