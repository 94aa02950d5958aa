"""Learning on site, with a look-alike who visits a hundred times between an owner's visits."""

from collections import Counter
from itertools import cycle, islice

import numpy as np

from edge.recognize.evidence import view_weight
from edge.recognize.identity import BURST_GAP_S, Identity
from edge.recognize.memory import Memory
from tools.accuracy.simulated import Bench
from tools.training.trials import SAME_PERSON_COSINE, memory_of
from tools.training.visits import ENROLLED_PHOTOS, Studio, Visit, people_in

PAIRS, VISITS, OWNERS_VISITS, ENROLLED = 8, 100, 25, 5


def _named(studio: Studio, memory: Memory, visit: Visit, learning: bool) -> str | None:
    identity, embedder = Identity(), studio.embedder
    for index, (raw, signs) in enumerate(zip(*visit, strict=True)):
        weight = view_weight(embedder.quality, signs, raw)
        identity.add(memory, embedder.whitened(raw), weight, index * BURST_GAP_S)
        if not identity.person and (match := identity.candidate(memory)):
            identity.name(memory, match.person)
    for lesson in identity.lessons if learning else ():
        memory.learn(*lesson)
    return identity.person and identity.person.id


def drift(bench: Bench, learning: bool) -> Counter[str]:
    """The pairs are the most alike of the held-out people in Celebrities in Frontal-Profile."""
    studio, people = bench.studio, bench.sets["cfp"]
    faces = np.array([each.face for each in people])
    likeness = np.triu(faces @ faces.T, 1)
    likeness[likeness >= SAME_PERSON_COSINE] = 0
    pairs = np.column_stack(np.divmod(np.argsort(-likeness, axis=None)[:PAIRS], len(people)))

    def film() -> list[list[list[Visit]]]:
        rows = people_in(studio.work, "cfp")
        return [
            [
                [studio.visit(row, take) for take, row in enumerate(islice(cycle(photos), count))]
                for photos, count in ((rows[a][ENROLLED_PHOTOS:], OWNERS_VISITS), (rows[b], VISITS))
            ]
            for a, b in pairs
        ]

    tally: Counter[str] = Counter()
    for (a, b), (own, others) in zip(pairs, studio.kept("drift", film), strict=True):
        company = [each for i, each in enumerate(people) if i not in (a, b)][: ENROLLED - 1]
        memory = memory_of(studio, [people[a], *company], "photos")
        for index, visit in enumerate(others):
            turn, rest = divmod(index, VISITS // OWNERS_VISITS)
            if not rest:
                tally["owner"] += _named(studio, memory, own[turn], learning) == people[a].person.id
            half = "first" if index < VISITS // 2 else "last"
            tally[half] += _named(studio, memory, visit, learning) is not None
    return tally
