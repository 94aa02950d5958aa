"""The decision rule: does a run of views name somebody?"""

from typing import NamedTuple

import numpy as np

from edge.arrays import Array
from edge.recognize.embedder import unit
from edge.recognize.gallery import Person
from edge.recognize.memory import Memory

MIN_VIEWS, MAX_VIEWS = 3, 12
HASTE_COST = 0.15  # over the number of views: early answers need a higher potential
# As shares of the threshold: what most views must reach singly, and the lead on the runner-up.
VOTE_SHARE, LEAD_SHARE = 0.65, 0.25


class Match(NamedTuple):
    person: Person
    strength: float  # names the person if it reaches the memory's threshold


def best_match(memory: Memory, views: Array) -> Match:
    """The likeliest person for a track's latest embeddings, newest last.

    The strength is the weakest of three tests, each scaled to the threshold: the potential of the
    mean view, the agreement of single views, and the lead over the next person.
    """
    potentials = memory.potentials(unit(views.sum(0)))
    best = int(potentials.argmax())
    top = float(potentials[best])
    potentials[best] = -1
    votes = memory.potentials(views)[:, best]
    agreement = min(float(np.sort(votes)[(len(votes) - 1) // 2]), float(votes[-1]))
    lead = top - float(potentials.max())
    strength = min(top - HASTE_COST / len(views), agreement / VOTE_SHARE, lead / LEAD_SHARE)
    return Match(memory.people[best], strength)
