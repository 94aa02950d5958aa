"""The framing modes, as users write them."""

import unicodedata
from collections.abc import Collection
from typing import NamedTuple

FORM = "group, largest, follow:NAME, zone:NAME, track:N or off"


class Mode(NamedTuple):
    kind: str
    name: str = ""

    @classmethod
    def parse(cls, text: str, zones: Collection[str]) -> "Mode":
        """Raises ValueError."""
        kind, colon, name = (part.strip() for part in text.partition(":"))
        mode = cls(kind.lower(), unicodedata.normalize("NFC", name))
        plain = mode.kind in ("group", "largest", "off") and not colon
        numbered = mode.kind == "track" and name.isdecimal() and len(name) < 19
        if not (
            plain or numbered or (mode.kind in ("follow", "zone") and name and name.isprintable())
        ):
            raise ValueError(f"framing: expected {FORM}, not {text[:80]!r}")
        if mode.kind == "zone" and mode.name not in zones:
            raise ValueError(f"framing: no zone is called {name[:80]!r}; define it with --zone")
        return mode

    def __str__(self) -> str:
        return f"{self.kind}:{self.name}" if self.name else self.kind
