"""What the daemon says: events, and who is present."""

from datetime import datetime, timezone
from typing import Literal

import msgspec
from msgspec import UNSET, Struct, UnsetType

SCHEMA = 1

EventType = Literal[
    "appeared",
    "identified",
    "unknown",
    "retracted",
    "crossed",
    "entered",
    "exited",
    "left",
    "linked",
]


class Event(Struct, frozen=True, kw_only=True):
    schema: int = SCHEMA
    id: str
    type: EventType
    node: str
    time: str
    frame: int
    track: int
    name: str | None
    person: str | None
    confidence: float | None
    box: tuple[float, ...]
    since: str | UnsetType = UNSET
    duration_s: float | UnsetType = UNSET
    reason: str | UnsetType = UNSET
    line: str | UnsetType = UNSET
    direction: str | UnsetType = UNSET
    zone: str | UnsetType = UNSET
    dwell_s: float | UnsetType = UNSET
    staff: bool | UnsetType = UNSET
    late: bool | UnsetType = UNSET
    journey: str | UnsetType | None = UNSET
    from_node: str | UnsetType = UNSET
    inferred_name: str | UnsetType = UNSET
    inferred_person: str | UnsetType = UNSET

    @property
    def subject(self) -> str | None:
        """The id of whom it tells of, whether named or inferred."""
        return self.person or self.inferred_person or None


class Presence(Struct, frozen=True):
    count: int = 0
    names: tuple[str, ...] = ()
    unknown: int = 0


def encode(message: object) -> bytes:
    """One line of JSON, in UTF-8."""
    return msgspec.json.format(msgspec.json.encode(message), indent=0)


def unix_time(stamp: str) -> float:
    return datetime.fromisoformat(stamp.replace("Z", "+00:00")).timestamp()


def timestamp(unix_s: float) -> str:
    moment = datetime.fromtimestamp(unix_s, timezone.utc)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
