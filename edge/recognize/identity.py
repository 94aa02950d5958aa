"""What is known of who one track is, and when another view is worth its cost."""

import math
from collections import deque

import numpy as np

from edge.arrays import Array
from edge.recognize.decision import MAX_VIEWS, MIN_VIEWS, Match, best_match
from edge.recognize.embedder import unit
from edge.recognize.gallery import Person
from edge.recognize.memory import Memory

# Seconds between views: in a burst, afterwards while unnamed, and while named.
BURST_GAP_S, UNNAMED_GAP_S, NAMED_GAP_S = 0.1, 1.5, 3.0
CLOSER_RATIO = 1.3  # a face that has grown this much is worth a new burst
RECHECK_VIEWS, RECHECK_REST_S = 3, 1.5
UNKNOWN_VIEWS = 5  # clear ones
PLAINLY_NOBODY_SHARE = 0.6  # of the threshold
# Each doubling of the views tried gives a lingering stranger more chances, and raises the bar.
LINGERING_COST, MAX_LINGERING_COST = 0.02, 0.06
# A view speaks against a name under this share of the threshold. So many clear ones in a row
# withdraw it: fewer if the track may have passed to another face.
AGAINST_SHARE = 0.5
AGAINST_VIEWS, AGAINST_VIEWS_IN_DOUBT, DOUBT_LASTS_S = 8, 3, 5.0


class Identity:
    def __init__(self) -> None:
        self.person: Person | None = None
        self.unknown = False
        self.unjudged = False  # it has a view that no decision has weighed
        self.taken = 0
        self._views: deque[Array] = deque(maxlen=MAX_VIEWS)  # once named: those against the name
        self._clear_views = 0
        self._burst = MAX_VIEWS
        self._burst_span_px = 0.0
        self.viewed_s = self._doubted_s = -math.inf
        self._named_template = np.zeros(0)

    def eager(self, now_s: float) -> bool:
        """Is a view wanted enough to run the detector for it?"""
        return self._burst > 0 and now_s - self.viewed_s >= BURST_GAP_S * 0.99

    def wants(self, now_s: float, span_px: float) -> bool:
        """Is a view that the detector has found anyway worth embedding?"""
        if not self.person and span_px > CLOSER_RATIO * self._burst_span_px:
            self._burst_span_px = span_px
            self.look_again()
        gap_s = NAMED_GAP_S if self.person else UNNAMED_GAP_S
        return self.eager(now_s) or now_s - self.viewed_s >= gap_s

    def look_again(self) -> None:
        self._burst, self._clear_views = MAX_VIEWS, 0

    def doubt(self, at_s: float) -> None:
        """The track may have passed to somebody else's face."""
        if at_s > self._doubted_s + (0 if self.person else RECHECK_REST_S):
            self._doubted_s = at_s
            self._burst = max(self._burst, 1 if self.person else RECHECK_VIEWS)

    def add(self, memory: Memory, vector: Array | None, now_s: float, *, clear: bool) -> None:
        """Take a view. It has no vector if nobody is enrolled."""
        self.taken, self.unjudged = self.taken + 1, True
        self.viewed_s, self._burst = now_s, max(self._burst - 1, 0)
        self._clear_views += clear
        if vector is None:
            return
        if not self.person:
            self._views.append(vector)
        elif self._supports_name(memory, vector):
            self._views.clear()
        elif clear:
            self._views.append(vector)
            self._burst = max(self._burst, 1)

    def contradicted(self, memory: Memory, now_s: float) -> bool:
        in_doubt = now_s - self._doubted_s < DOUBT_LASTS_S
        enough = len(self._views) >= (AGAINST_VIEWS_IN_DOUBT if in_doubt else AGAINST_VIEWS)
        return enough and not self._supports_name(memory, unit(np.sum(self._views, 0)))

    def candidate(self, memory: Memory) -> Match | None:
        """Whom the views name, if anybody. It also settles `unknown`."""
        match = None
        if memory.people and len(self._views) >= MIN_VIEWS:
            match = best_match(memory, np.array(self._views))
            lingering = LINGERING_COST * math.log2(max(self.taken / MAX_VIEWS, 1))
            if match.strength >= memory.threshold + min(lingering, MAX_LINGERING_COST):
                return match
        hopeless = not memory.people or (
            match and match.strength < PLAINLY_NOBODY_SHARE * memory.threshold
        )
        if self._clear_views >= UNKNOWN_VIEWS and (hopeless or not self._burst):
            self.unknown, self._burst = True, 0
        return None

    def name(self, person: Person) -> None:
        self.person = person
        self._named_template = unit(np.sum(self._views, 0))
        self._views.clear()
        self._burst = 0

    def retract(self) -> None:
        self.person = None
        self.unknown = self.unjudged = False
        self.taken = len(self._views)
        self.look_again()

    def _supports_name(self, memory: Memory, vector: Array) -> bool:
        assert self.person
        potential = memory.potentials(vector)[memory.people.index(self.person)]
        familiar = vector @ self._named_template >= memory.card.same_person_cosine
        return bool(familiar or potential >= AGAINST_SHARE * memory.threshold)
