"""One id for a person's way past many cameras. It does no input or output, and is told the time.

Each node describes its tracks to the others. A new track takes the journey of an older one if the
walk is plausible, they look alike, and no other journey comes close.
"""

import math
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from edge.arrays import Array
from edge.fleet.routes import LONGEST_S, Route
from edge.fleet.walks import Walks
from edge.pipeline import Likeness
from edge.recognize.embedder import unit

LOOK_S, TELL_S, SILENT_S = 0.5, 2.0, 6.0
SETTLE_S = 6.0  # by then, or when it ends, a track has its journey
TIE_S, SLACK_S = 1.0, 1.5
MAX_HEARD, MAX_JOURNEYS, NAMING_S = 2000, 5000, 3600.0
# Evidence is in units of the bar that it has to pass. Clothes pass it at LINK_COSINE.
LINK_COSINE, CLOTHES_SPAN, LEAD = 0.54, 0.3, 0.08
USUAL_RIVALS = 10
HASTE, SURE, TIMING_WEIGHT = 0.7, 1.3, 0.25  # the first raises the bar for an early link
MOST_FROM_FACE, LEAST_FROM_FACE, SAME_NAME = 2.0, -1.5, 10.0
FACE_EVEN, FACE_SURE = 0.6, 1.35  # shares of the same-person cosine: no evidence, and enough alone
FADING = 0.9  # of the earlier looks' weight, at each new one


class Description(Struct, frozen=True, omit_defaults=True):
    track: str  # unique in the fleet; a journey bears the id of its first track
    journey: str
    node: str
    age_s: float
    unseen_s: float | None  # None while it lasts
    parent: str | None = None
    person: str | None = None  # only if this node has named it
    face: bytes = b""  # float16
    clothes: bytes = b""
    models: tuple[str, str] = ("", "")  # vectors compare only if these are equal


@dataclass
class Passage:
    """One track, on this node's clock."""

    track: str
    journey: str
    node: str
    since_s: float
    seen_s: float
    ended: bool = False
    parent: str | None = None
    person: str | None = None
    face: Array | None = None
    clothes: Array | None = None
    from_node: str | None = None
    settled: bool = False
    followed: bool = False  # by a track of another node
    looked_s: float = -math.inf
    told_s: float = -math.inf


class _Candidate(NamedTuple):
    evidence: float
    looks: float  # the part of it that is not timing
    walk_s: float
    last: Passage


class Journeys:
    def __init__(self, node: str, models: tuple[str, str], same_face_cosine: float) -> None:
        self.routes: dict[str, Route] | None = None
        self.open: dict[int, Passage] = {}  # this node's, by their events' `track`
        self._node, self._models, self._same_face = node, models, same_face_cosine
        self._heard: dict[
            str, Passage
        ] = {}  # the others', and this node's ended ones; stalest first
        self._names: dict[str, tuple[dict[str, str], float]] = {}  # by journey: persons by track
        self._walks = Walks()
        self._outgoing: list[Description] = []
        self._renamed: set[str] = set()

    def begin(self, track: int, now_s: float) -> None:
        id = secrets.token_hex(8)
        self.open[track] = Passage(id, id, self._node, now_s, now_s)

    def name(self, track: int, person: str | None) -> None:
        own = self.open[track]
        own.person, own.looked_s, own.told_s = person, -math.inf, -math.inf

    def end(self, track: int, unseen_s: float, now_s: float) -> Passage:
        own = self.open[track]
        own.ended, own.seen_s = True, now_s - unseen_s
        self._link(own, now_s)
        del self.open[track]
        self._heard[own.track] = own
        self._tell(own, now_s)
        return own

    def step(self, look: Callable[[int], Likeness], now_s: float) -> Iterator[int]:
        """Yields the tracks that have just been linked."""
        for track, own in self.open.items():
            own.seen_s = now_s
            if now_s - own.looked_s < (LOOK_S if now_s - own.since_s < SETTLE_S else TELL_S):
                continue
            face, clothes = look(track)
            own.looked_s, own.face = now_s, own.face if face is None else face
            if clothes is not None:
                own.clothes = clothes if own.clothes is None else FADING * own.clothes + clothes
            if (own.person or now_s - own.since_s >= 2 * LOOK_S) and self._link(own, now_s):
                yield track
            if now_s - own.told_s >= (LOOK_S if now_s - own.since_s < SETTLE_S else TELL_S):
                self._tell(own, now_s)
        while self._heard and (
            len(self._heard) > MAX_HEARD
            or now_s - next(iter(self._heard.values())).seen_s > LONGEST_S
        ):
            del self._heard[next(iter(self._heard))]
        while self._names and (
            len(self._names) > MAX_JOURNEYS
            or now_s - next(iter(self._names.values()))[1] > NAMING_S
        ):
            del self._names[next(iter(self._names))]

    def hear(self, told: Description, now_s: float) -> None:
        face, clothes = (
            np.frombuffer(data, "<f2").astype("f4") if data and theirs == ours else None
            for data, theirs, ours in zip(
                (told.face, told.clothes), told.models, self._models, strict=True
            )
        )
        since_s, seen_s = now_s - told.age_s, now_s - (told.unseen_s or 0)
        ended = told.unseen_s is not None
        other = Passage(
            told.track,
            told.journey,
            told.node,
            since_s,
            seen_s,
            ended,
            told.parent,
            told.person,
            face,
            clothes,
        )
        self._heard.pop(other.track, None)
        self._heard[other.track] = other
        for own in self.open.values():
            own.followed |= other.parent == own.track
            if own.parent == other.track:  # two that chose each other settle on the lesser id
                mutual = other.parent == own.track
                own.journey = min(own.track, other.track) if mutual else other.journey
        self._note_name(other, now_s)

    def inferred(self, journey: str) -> str | None:
        """Whose it is, if every node that has named it agrees."""
        persons = set(self._names.get(journey, ({}, 0))[0].values())
        return persons.pop() if len(persons) == 1 else None

    def forget(self, enrolled: Callable[[str | None], bool]) -> None:
        self._heard = {id: each for id, each in self._heard.items() if enrolled(each.person)}

    def take_outgoing(self) -> list[Description]:
        outgoing, self._outgoing = self._outgoing, []
        return outgoing

    def take_renamed(self) -> set[str]:
        """The journeys that have passed this node, and whose name has changed."""
        renamed, self._renamed = self._renamed, set()
        return renamed

    def _tell(self, own: Passage, now_s: float) -> None:
        own.told_s = now_s
        face, clothes = (
            b"" if v is None else unit(v).astype("<f2").tobytes() for v in (own.face, own.clothes)
        )
        unseen_s = now_s - own.seen_s if own.ended else None
        self._outgoing.append(
            Description(
                own.track,
                own.journey,
                own.node,
                now_s - own.since_s,
                unseen_s,
                own.parent,
                own.person,
                face,
                clothes,
                self._models,
            )
        )
        if own.journey not in self._names:
            self._names[own.journey] = {}, now_s
            for other in self._heard.values():
                if other.journey == own.journey:
                    self._note_name(other, now_s)
        self._note_name(own, now_s)

    def _note_name(self, passage: Passage, now_s: float) -> None:
        if passage.journey not in self._names:
            return
        before, (names, _) = self.inferred(passage.journey), self._names.pop(passage.journey)
        self._names[passage.journey] = names, now_s
        if passage.person:
            names[passage.track] = passage.person
        else:
            names.pop(passage.track, None)
        if self.inferred(passage.journey) != before:
            self._renamed.add(passage.journey)

    def _link(self, own: Passage, now_s: float) -> bool:
        parent = self._heard.get(own.parent or "")
        if parent and self._evidence(own, [parent]) == -math.inf:  # their names differ
            own.parent = own.from_node = None
            own.journey, own.told_s = own.track, -math.inf
        age_s = now_s - own.since_s
        if own.parent or (own.settled and not own.person):
            return False
        own.settled = own.ended or age_s >= SETTLE_S
        ranked = sorted(self._candidates(own, now_s), key=lambda each: -each.evidence)
        # Each further journey that it might be is a further chance of a likeness by accident.
        crowding = TIMING_WEIGHT * math.log(max(len(ranked), 1) / USUAL_RIVALS)
        bar = 1 + crowding + (0 if own.settled else HASTE)
        if not ranked or ranked[0].evidence < bar:
            return False
        best = ranked[0]
        if any(best.evidence - rival.evidence < LEAD for rival in ranked[1:2]):
            return False
        if best.looks >= SURE:
            self._walks.note(best.last.node, best.walk_s)
        own.parent, own.journey, own.from_node = best.last.track, best.last.journey, best.last.node
        own.told_s = -math.inf
        return True

    def _candidates(self, own: Passage, now_s: float) -> Iterator[_Candidate]:
        journeys: defaultdict[str, list[Passage]] = defaultdict(list)
        for other in (*self._heard.values(), *self.open.values()):
            if other.journey != own.journey:
                journeys[other.journey].append(other)
        for passages in journeys.values():
            last = max(passages, key=lambda each: each.seen_s)
            here = any(each.node == self._node and each.seen_s > own.since_s for each in passages)
            lead_s = own.since_s - min(each.since_s for each in passages)
            older = lead_s > TIE_S or (lead_s >= -TIE_S and last.journey < own.journey)
            if here or not older or all(each.node == self._node for each in passages):
                continue
            there = not last.ended and now_s - last.seen_s < SILENT_S
            walk_s = max(own.since_s - (now_s if there else last.seen_s), 0)
            if self._plausible(last.node, walk_s):
                looks = self._evidence(own, passages)
                timing = TIMING_WEIGHT * self._walks.log_odds(last.node, walk_s)
                yield _Candidate(looks + timing, looks, walk_s, last)

    def _plausible(self, node: str, walk_s: float) -> bool:
        route = Route() if self.routes is None or node == self._node else self.routes.get(node)
        slack_s = SLACK_S * (walk_s > 0)
        return bool(route and route.least_s - slack_s <= walk_s <= route.most_s + slack_s)

    def _evidence(self, own: Passage, passages: list[Passage]) -> float:
        if own.person and (named := {each.person for each in passages if each.person}):
            return SAME_NAME if named == {own.person} else -math.inf
        evidence = 0.0
        if (cosine := _likeness(own.clothes, [each.clothes for each in passages])) is not None:
            evidence = max(1 + (cosine - LINK_COSINE) / CLOTHES_SPAN, 0)
        if (cosine := _likeness(own.face, [each.face for each in passages])) is not None:
            share = (cosine / self._same_face - FACE_EVEN) / (FACE_SURE - FACE_EVEN)
            evidence += min(max(share, LEAST_FROM_FACE), MOST_FROM_FACE)
        return evidence


def _likeness(own: Array | None, others: list[Array | None]) -> float | None:
    known = [unit(vector) for vector in others if vector is not None]
    return float(unit(own) @ unit(np.sum(known, 0))) if own is not None and known else None
