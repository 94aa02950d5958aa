"""Simulated visits put to random galleries, through the daemon's own decision rule.

A site's people are more alike than people at large, so a gallery and its strangers come from one
circle of like people. Galleries take turns: enrolled from three photos, from one, from the camera,
and from three photos with a visit learnt.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from edge.arrays import Array
from edge.recognize.decision import MIN_VIEWS, best_match
from edge.recognize.embedder import unit
from edge.recognize.evidence import Summary
from edge.recognize.gallery import Person
from edge.recognize.memory import Memory
from tools.training.label import PEOPLE
from tools.training.visits import CASTS, Studio, Subject, cast

WAYS = ("photos", "one photo", "camera", "learnt")
SAME_PERSON_COSINE = 0.6  # by the teacher: the sets hold some people under two labels
LEAST_CIRCLE = 90
FAR_SHARE = 0.6  # of the threshold: a visit whose potential never reaches it is not followed


class Visitor(NamedTuple):
    person: Person
    family: str
    face: Array  # the teacher's embedding
    photos: Array
    visits: list[list[Summary]]  # the evidence after each view, from the least that can name
    clip: Array  # the first visit's embeddings
    has_other_photos: bool  # if not, the visits show the photo that is enrolled


class Outcome(NamedTuple):
    kind: str  # "enrolled", "stranger", or "relative" of somebody enrolled
    strengths: Array  # after each view
    right: Array  # whether the likeliest person was the visitor

    def named_at(self, threshold: float) -> int | None:
        reached = np.flatnonzero(self.strengths >= threshold)
        return int(reached[0]) if len(reached) else None

    def verdict(self, threshold: float) -> str:
        at = self.named_at(threshold)
        return "unnamed" if at is None else "right" if self.right[at] else "wrong"


def visitors_of(studio: Studio, subjects: list[Subject], taught: list[Subject]) -> list[Visitor]:
    """`taught` are the same people, filmed for the teacher."""
    whitened = studio.embedder.whitened
    return [
        Visitor(
            Person(subject.person, subject.person),
            subject.family,
            unit(unit(twin.photos[:, 0]).sum(0)),
            whitened(subject.photos),
            [studio.summaries(visit)[MIN_VIEWS - 1 :] for visit in subject.visits],
            whitened(subject.visits[0].raw if len(subject.visits[0].raw) else subject.photos[0]),
            subject.person.split("/")[0] in PEOPLE and len(subject.photos) > 1,
        )
        for subject, twin in zip(subjects, taught, strict=True)
    ]


def memory_of(studio: Studio, members: Sequence[Visitor], way: str) -> Memory:
    views = {
        each.person: {"one photo": each.photos[:1], "camera": each.clip}.get(way, each.photos)
        for each in members
    }
    learnt = {each.person: each.visits[0][-1].template[None] for each in members if each.visits[0]}
    return Memory(views, studio.embedder, learnt if way == "learnt" else None)


def outcome(memory: Memory, visitor: Visitor, kind: str, visit: list[Summary]) -> Outcome:
    near = visit and memory.potentials(visit[-1].template).max() >= FAR_SHARE * memory.threshold
    matches = [best_match(memory, summary) for summary in visit] if near else []
    right = [match.person == visitor.person for match in matches]
    return Outcome(kind, np.array([m.strength for m in matches]), np.array(right))


def trial(
    studio: Studio, visitors: list[Visitor], size: int, way: str, rng: Generator
) -> list[Outcome]:
    """Every visit that the gallery was not made from. A stranger who is never seen is left out."""
    order = [visitors[index] for index in rng.permutation(len(visitors))]
    faces = np.array([each.face for each in order])
    repeats = np.triu(faces[:size] @ faces.T >= SAME_PERSON_COSINE, 1).any(0)
    members = [each for each, repeat in zip(order[:size], repeats, strict=False) if not repeat]
    memory, families = memory_of(studio, members, way), {each.family for each in members}
    found = [
        outcome(memory, each, "enrolled", visit)
        for each in members
        for visit in each.visits[way in ("camera", "learnt") :]
        if each.has_other_photos
    ]
    return found + [
        outcome(memory, each, "relative" if each.family in families else "stranger", visit)
        for each, repeat in zip(order[size:], repeats[size:], strict=True)
        for visit in each.visits
        if visit and not repeat
    ]


def trials(
    studio: Studio, visitors: list[Visitor], size: int, draws: int, ways: Sequence[str] = WAYS
) -> list[Outcome]:
    rng = np.random.default_rng(size)
    return [
        found
        for draw in range(draws)
        for found in trial(studio, visitors, size, ways[draw % len(ways)], rng)
    ]


def sets_of(studio: Studio, teacher: Studio) -> dict[str, list[Visitor]]:
    return {s: visitors_of(studio, cast(studio, s), cast(teacher, s)) for s in CASTS}


def circles_of(visitors: list[Visitor], size: int) -> list[list[Visitor]]:
    """Groups of like people, each large enough for a gallery of `size` and as many strangers.

    A set is halved along the axis on which its faces differ most, which goes by age or sex.
    """
    if len(visitors) < max(4 * size, 2 * LEAST_CIRCLE):
        return [visitors] if len(visitors) >= 2 * size else []
    faces = np.array([each.face for each in visitors])
    axis = np.linalg.eigh(np.cov(faces, rowvar=False))[1][:, -1]
    halves = np.array_split(np.argsort(faces @ axis), 2)
    return [circle for half in halves for circle in circles_of([visitors[i] for i in half], size)]
