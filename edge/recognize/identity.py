"""What is known of who one track is, and when another view is worth its cost."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from edge.arrays import Array
from edge.recognize.decision import MIN_VIEWS, Match, best_match
from edge.recognize.evidence import Evidence, Summary
from edge.recognize.gallery import Person
from edge.recognize.memory import Memory
from edge.recognize.reasons import Reason

BURST_VIEWS = 14
# Seconds between views: in a burst, while a name is within reach, and otherwise.
BURST_GAP_S, HOPEFUL_GAP_S, SETTLED_GAP_S = 0.09, 1.0, 3.0
MEASURING_GAP_S, STRANGER_GAP_S = (
    0.6,
    8.0,
)  # for a plain stranger: to measure, and the most to embed
# A face that has grown this much, or whose view promises this much more weight, gets a new burst.
CLOSER_RATIO, BETTER_RATIO = 1.3, 2.0
WORSE_RATIO = 2.5  # a view that promises this much less than the best is not embedded
RECHECK_VIEWS, RECHECK_REST_S, STRANGER_REST_S = 3, 0.6, 1.5
OTHER_FACE_SHARE = 0.75  # of the same-person cosine: under it, the old views are of somebody else
UNKNOWN_VIEWS = 5  # clear ones
PLAINLY_NOBODY_SHARE = 0.7  # of the threshold
# Each doubling of the views tried gives a lingering stranger more chances, and raises the bar.
LINGERING_COST, MAX_LINGERING_COST = 0.02, 0.06
# A view supports a name if its potential reaches this share of the threshold, or if it is like the
# views that gave the name. So many clear views in a row that do not support it withdraw the name.
SUPPORT_SHARE, AGAINST_VIEWS = 0.5, 8
# When the track may have passed to another face, the name has to be earned again. Unclear views
# then count too, for less.
DOUBTED_SUPPORT_SHARE, DOUBTED_AGAINST_VIEWS, DOUBTED_COSINE_MARGIN = 0.7, 3, 0.1
UNCLEAR_WEIGHT = 0.3
# A template is learnt only if the enrolled views alone pass the card's highest threshold by this
# much. Learnt views have no say in that, so one cannot lead to the next.
LESSON_MARGIN = 0.05
LESSON_VIEWS, MAX_LESSONS = 4, 2


class Lesson(NamedTuple):
    person: Person
    vector: Array


class Identity:
    def __init__(self) -> None:
        self.person: Person | None = None
        self.match: Match | None = None  # the latest, whether or not it gave a name
        self.flaw: Reason | None = None  # of the latest view
        self.barred: set[str] = set()  # ids that the owner has ruled out
        self.unknown = False
        self.unjudged = False  # it has a view that no decision has weighed
        self.taken = 0
        self.lessons: deque[Lesson] = deque(maxlen=MAX_LESSONS)  # to learn, if the name lasts
        self._evidence = Evidence()  # once named: the views against the name
        self._support = Evidence()
        self._clear_views = 0
        self._burst = BURST_VIEWS
        self._burst_span_px = self._burst_promise = self._best_promise = 0.0
        self.viewed_s = self._measured_s = self._doubted_s = self._rechecked_s = -math.inf
        self.named_template = np.zeros(0)
        self._against = 0.0
        self.in_doubt = self._hopeless = self._check_owed = False

    def eager(self, now_s: float) -> bool:
        """Is a view wanted enough to run the detector for it?"""
        return self._burst > 0 and now_s - self.viewed_s >= BURST_GAP_S

    def curious(self, now_s: float) -> bool:
        """Is a view that the detector has found anyway worth measuring?"""
        if self._burst > 0 or self._check_owed:
            return True
        if self.person:
            return now_s - self.viewed_s >= SETTLED_GAP_S
        return not self._hopeless or now_s - self._measured_s >= MEASURING_GAP_S

    def wants(self, now_s: float, span_px: float, promise: float) -> bool:
        """Is it worth embedding? `promise` is the weight that it is likely to get."""
        self._measured_s = now_s
        if self.person and self.flaw and not self.in_doubt:
            self._burst, self._check_owed = 0, True  # the next clear view will do
            return False
        closer = span_px > CLOSER_RATIO * self._burst_span_px
        better = promise > BETTER_RATIO * self._burst_promise
        if not self.person and (closer or better):
            self._burst_span_px = max(span_px, self._burst_span_px)
            self._burst_promise = max(promise, self._burst_promise)
            self.look_again()
        waited_s = now_s - self.viewed_s
        self._best_promise = max(promise, self._best_promise)
        if WORSE_RATIO * promise < self._best_promise and not (self.person or self.in_doubt):
            self._burst = max(self._burst - 1, 0)
            return waited_s >= SETTLED_GAP_S
        gap_s = (
            SETTLED_GAP_S
            if self.person
            else self._stranger_gap_s
            if self._hopeless
            else HOPEFUL_GAP_S
        )
        return self.eager(now_s) or self._check_owed or waited_s >= gap_s

    @property
    def template(self) -> Array:
        return self._evidence.summary().template

    @property
    def portrait(self) -> Array | None:
        if self.person:
            return self.named_template
        return self.template if self._evidence.count > 1 else None

    @property
    def _stranger_gap_s(self) -> float:
        """Each further view of somebody who is like nobody tells less."""
        return min(SETTLED_GAP_S * max(self.taken / UNKNOWN_VIEWS, 1), STRANGER_GAP_S)

    def look_again(self) -> None:
        self._burst, self._clear_views, self._best_promise = BURST_VIEWS, 0, 0.0

    def doubt(self, at_s: float, now_s: float) -> None:
        """The track may have passed to somebody else's face. Doubts in quick succession wait."""
        rest_s = 0 if self.person else STRANGER_REST_S if self.unknown else RECHECK_REST_S
        if at_s > self._doubted_s and now_s - self._doubted_s >= rest_s:
            self._doubted_s, self.in_doubt = now_s, True
            self._burst = max(self._burst, 1 if self.person or self.unknown else RECHECK_VIEWS)

    def recheck(self, at_s: float, now_s: float) -> None:
        """The face has changed at once. A name stands, but gets an early check."""
        if not (self.person or self.unknown):
            self.doubt(at_s, now_s)
        elif self.person and at_s > self.viewed_s and now_s - self._rechecked_s >= RECHECK_REST_S:
            self._rechecked_s, self._burst = now_s, max(self._burst, 1)

    def add(self, memory: Memory, vector: Array | None, weight: float, now_s: float) -> None:
        """Take the view that `flaw` describes. It has no vector if nobody is enrolled."""
        self.taken, self.unjudged, self._check_owed = self.taken + 1, True, False
        self.viewed_s, self._burst = now_s, max(self._burst - 1, 0)
        self._clear_views += not self.flaw
        if vector is None:
            return
        if not self.person:
            self._gather(memory, vector, weight)
        elif self._supports_name(memory, vector):
            if self.in_doubt or self._support.count == LESSON_VIEWS:
                self._support = Evidence()
            self._support.add(vector, weight)
            if self._support.count == LESSON_VIEWS:
                self._note_lesson(memory, self._support.summary())
            self._rest()
        else:
            self._evidence.add(vector, weight)
            self._against += UNCLEAR_WEIGHT if self.flaw else 1
            self._burst = 1

    def contradicted(self, memory: Memory) -> bool:
        if self._against < (DOUBTED_AGAINST_VIEWS if self.in_doubt else AGAINST_VIEWS):
            return False
        if self._supports_name(memory, self.template):
            self._rest()  # together they do: each was only a poor view
            return False
        return True

    def candidate(self, memory: Memory) -> Match | None:
        """Whom the views name, if anybody. It also settles `unknown`."""
        self.match = match = None
        if memory.people and self._evidence.count >= MIN_VIEWS:
            self.match = match = best_match(memory, self._evidence.summary())
            lingering = LINGERING_COST * math.log2(max(self.taken / BURST_VIEWS, 1))
            if match.strength >= memory.threshold + min(lingering, MAX_LINGERING_COST):
                return match
        far = match is not None and match.potential < PLAINLY_NOBODY_SHARE * memory.threshold
        self._hopeless = far or not memory.people
        if self._clear_views >= UNKNOWN_VIEWS and (self._hopeless or not self._burst):
            self.unknown, self._burst = not (match and match.rivalled), 0
        return None

    def name(self, memory: Memory, person: Person) -> None:
        self.person, self._support = person, Evidence()
        evidence = self._evidence.summary()
        self.named_template = evidence.template
        self._note_lesson(memory, evidence)
        self._rest()

    def retract(self) -> None:
        self.person = self.match = None
        self.unknown = self.unjudged = False
        self.taken = self._evidence.count
        self.lessons.clear()
        self._begin_anew()

    def _begin_anew(self) -> None:
        self._burst_span_px = self._burst_promise = 0.0
        self.look_again()

    def _gather(self, memory: Memory, vector: Array, weight: float) -> None:
        if self.in_doubt and self._evidence.count:
            likeness = vector @ self.template
            if likeness < OTHER_FACE_SHARE * memory.card.same_person_cosine:
                self._evidence, self.taken = Evidence(), 1
                self._begin_anew()
        elif (
            not self._burst
            and self._hopeless
            and memory.people
            and memory.potentials(vector).max() >= memory.threshold
        ):
            self._evidence = Evidence()  # they have turned to the camera, or it is somebody new
            self.look_again()
        self.in_doubt = False
        self._evidence.add(vector, weight)

    def _note_lesson(self, memory: Memory, evidence: Summary) -> None:
        match = best_match(memory, evidence)
        highest = max(threshold for _, threshold in memory.card.thresholds)
        sure = match.enrolled_potential >= highest + LESSON_MARGIN
        if sure and match.person == self.person and match.strength >= memory.threshold:
            self.lessons.append(Lesson(match.person, evidence.template))

    def _rest(self) -> None:
        self._evidence = Evidence()
        self._burst, self._against, self.in_doubt = 0, 0.0, False

    def _supports_name(self, memory: Memory, vector: Array) -> bool:
        assert self.person
        potential = memory.votes(vector, memory.people.index(self.person))
        share = DOUBTED_SUPPORT_SHARE if self.in_doubt else SUPPORT_SHARE
        cosine = memory.card.same_person_cosine + DOUBTED_COSINE_MARGIN * self.in_doubt
        familiar = vector @ self.named_template >= cosine
        return bool(familiar or potential >= share * memory.threshold)
