"""The latest state of a running daemon, for whichever of its parts wants it."""

from dataclasses import dataclass, field
from typing import Any

from edge.capture.frame import Frame
from edge.config import Config
from edge.events import Presence
from edge.node.privacy import Hold
from edge.pipeline import Result
from edge.recognize.gallery import Person
from edge.status import Health


@dataclass
class Board:
    """A value is replaced and never changed, so any thread may read it, and `is` shows news."""

    config: Config
    live: bool
    people: list[Person] | None = None  # None until the gallery could be read
    counts: dict[str, Any] | None = None
    health: Health | None = None
    privacy: Hold | None = None
    available: bool = True  # false while the camera is lost
    view: tuple[Frame | None, Result] = field(
        default_factory=lambda: (None, Result([], Presence(), []))
    )
    viewed_at: float = float("-inf")  # when the console last asked for the framing; monotonic

    def enrolled(self, person: str | None) -> bool:
        """False only for the id of somebody who has been forgotten."""
        return not person or self.people is None or any(id == person for id, _ in self.people)
