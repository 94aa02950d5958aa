"""What is known of who one track is, and when another view is worth its cost."""

import math
from collections import deque

import numpy as np

from edge.arrays import Array
from edge.recognize.decision import MAX_VIEWS, MIN_VIEWS, Match, best_match
from edge.recognize.embedder import unit
from edge.recognize.gallery import Person
from edge.recognize.memory import Memory

# Seconds between views: in a burst, while a name is within reach, and otherwise.
BURST_GAP_S, HOPEFUL_GAP_S, SETTLED_GAP_S = 0.09, 1.0, 3.0
CLOSER_RATIO = 1.3  # a face that has grown this much is worth a new burst
RECHECK_VIEWS, RECHECK_REST_S = 3, 1.5
OTHER_FACE_SHARE = 0.75  # of the same-person cosine: under it, the old views are of somebody else
UNKNOWN_VIEWS = 5  # clear ones
PLAINLY_NOBODY_SHARE = 0.6  # of the threshold
# Each doubling of the views tried gives a lingering stranger more chances, and raises the bar.
LINGERING_COST, MAX_LINGERING_COST = 0.02, 0.06
# A view supports a name if its potential reaches this share of the threshold, or if it is like the
# views that gave the name. So many clear views in a row that do not support it withdraw the name.
SUPPORT_SHARE, AGAINST_VIEWS = 0.5, 8
# When the track may have passed to another face, the name has to be earned again. Unclear views
# then count too, for less.
DOUBTED_SUPPORT_SHARE, DOUBTED_AGAINST_VIEWS, DOUBTED_COSINE_MARGIN = 0.8, 3, 0.1
UNCLEAR_WEIGHT = 0.3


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
        self._against = 0.0
        self.in_doubt = self._hopeless = False

    def eager(self, now_s: float) -> bool:
        """Is a view wanted enough to run the detector for it?"""
        return self._burst > 0 and now_s - self.viewed_s >= BURST_GAP_S

    def wants(self, now_s: float, span_px: float) -> bool:
        """Is a view that the detector has found anyway worth embedding?"""
        if not self.person and span_px > CLOSER_RATIO * self._burst_span_px:
            self._burst_span_px = span_px
            self.look_again()
        gap_s = SETTLED_GAP_S if self.person or self._hopeless else HOPEFUL_GAP_S
        return self.eager(now_s) or now_s - self.viewed_s >= gap_s

    def look_again(self) -> None:
        self._burst, self._clear_views = MAX_VIEWS, 0

    def doubt(self, at_s: float) -> None:
        """The track may have passed to somebody else's face."""
        if at_s > self._doubted_s + (0 if self.person else RECHECK_REST_S):
            self._doubted_s, self.in_doubt = at_s, True
            self._burst = max(self._burst, 1 if self.person else RECHECK_VIEWS)

    def add(self, memory: Memory, vector: Array | None, now_s: float, *, clear: bool) -> None:
        """Take a view. It has no vector if nobody is enrolled."""
        self.taken, self.unjudged = self.taken + 1, True
        self.viewed_s, self._burst = now_s, max(self._burst - 1, 0)
        self._clear_views += clear
        if vector is None:
            return
        if not self.person:
            self._gather(memory, vector)
        elif self._supports_name(memory, vector):
            self._rest()
        else:
            self._views.append(vector)
            self._against += 1 if clear else UNCLEAR_WEIGHT
            self._burst = 1

    def contradicted(self, memory: Memory) -> bool:
        if self._against < (DOUBTED_AGAINST_VIEWS if self.in_doubt else AGAINST_VIEWS):
            return False
        if self._supports_name(memory, unit(np.sum(self._views, 0))):
            self._rest()  # together they do: each was only a poor view
            return False
        return True

    def candidate(self, memory: Memory) -> Match | None:
        """Whom the views name, if anybody. It also settles `unknown`."""
        match = None
        if memory.people and len(self._views) >= MIN_VIEWS:
            match = best_match(memory, np.array(self._views))
            lingering = LINGERING_COST * math.log2(max(self.taken / MAX_VIEWS, 1))
            if match.strength >= memory.threshold + min(lingering, MAX_LINGERING_COST):
                return match
        far = match is not None and match.strength < PLAINLY_NOBODY_SHARE * memory.threshold
        self._hopeless = far or not memory.people
        if self._clear_views >= UNKNOWN_VIEWS and (self._hopeless or not self._burst):
            self.unknown, self._burst = True, 0
        return None

    def name(self, person: Person) -> None:
        self.person = person
        self._named_template = unit(np.sum(self._views, 0))
        self._rest()

    def retract(self) -> None:
        self.person = None
        self.unknown = self.unjudged = False
        self.taken = len(self._views)
        self.look_again()

    def _gather(self, memory: Memory, vector: Array) -> None:
        if self.in_doubt and self._views:
            likeness = vector @ unit(np.sum(self._views, 0))
            if likeness < OTHER_FACE_SHARE * memory.card.same_person_cosine:
                self._views.clear()
                self.taken = 1
                self.look_again()
        elif (
            not self._burst and self.unknown and memory.potentials(vector).max() >= memory.threshold
        ):
            self.look_again()  # perhaps they have turned to the camera
        self.in_doubt = False
        self._views.append(vector)

    def _rest(self) -> None:
        self._views.clear()
        self._burst, self._against, self.in_doubt = 0, 0.0, False

    def _supports_name(self, memory: Memory, vector: Array) -> bool:
        assert self.person
        potential = memory.potentials(vector)[memory.people.index(self.person)]
        share = DOUBTED_SUPPORT_SHARE if self.in_doubt else SUPPORT_SHARE
        cosine = memory.card.same_person_cosine + DOUBTED_COSINE_MARGIN * self.in_doubt
        familiar = vector @ self._named_template >= cosine
        return bool(familiar or potential >= share * memory.threshold)
