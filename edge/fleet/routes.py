"""Which cameras adjoin this one, and how long the walk takes, as users write it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

LONGEST_S = 180.0  # an unnamed person's description is dropped after this
FORM = "NODE or NODE=LEAST-MOST, in seconds"


class Route(NamedTuple):
    least_s: float = 0.0  # 0 if the two cameras may see one person at once
    most_s: float = 60.0


def parse_routes(texts: Iterable[str] | None) -> dict[str, Route] | None:
    """By node; None if every node may adjoin. Raises ValueError."""
    if texts is None:
        return None
    routes = {}
    for text in texts:
        match = re.fullmatch(
            r"([^=]+)(?:=\s*(\d+(?:\.\d+)?)\s*[-\u2013]\s*(\d+(?:\.\d+)?)\s*)?", text
        )
        route = Route(float(match[2]), float(match[3])) if match and match[2] else Route()
        if not match or not route.least_s < route.most_s <= LONGEST_S:
            raise ValueError(
                f"neighbours: expected {FORM} up to {LONGEST_S:.0f}, not {text[:80]!r}"
            )
        routes[match[1].strip()] = route
    return routes
