"""How long people take to come here from each other camera, as learnt from the surest links."""

import math
from bisect import bisect_left
from collections import defaultdict

ENDS_S = (0.0, 3.0, 7.0, 15.0, 30.0, 60.0, math.inf)  # the first is for being seen by both at once
SPANS_S = (5.0, 3.0, 4.0, 8.0, 15.0, 30.0, 120.0)
FIRST_COUNTS = (1.0, 1.0, 1.0, 1.0, 1.0, 0.7, 0.5)
USUAL_SPAN_S, MOST_COUNTED, LEAST_ODDS = 30.0, 100.0, 0.1


class Walks:
    def __init__(self) -> None:
        self._counts: defaultdict[str, list[float]] = defaultdict(lambda: list(FIRST_COUNTS))

    def log_odds(self, node: str, walk_s: float) -> float:
        """How much likelier this time is for one person's walk than for two people's passing."""
        counts, index = self._counts[node], bisect_left(ENDS_S, walk_s)
        return math.log(
            max(counts[index] / sum(counts) * USUAL_SPAN_S / SPANS_S[index], LEAST_ODDS)
        )

    def note(self, node: str, walk_s: float) -> None:
        counts = self._counts[node]
        kept = min(MOST_COUNTED / sum(counts), 1)
        counts[:] = [kept * count for count in counts]
        counts[bisect_left(ENDS_S, walk_s)] += 1
