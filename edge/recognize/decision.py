"""The decision rule: does a track's evidence name somebody?"""

from typing import NamedTuple

from edge.recognize.evidence import Summary
from edge.recognize.gallery import Person
from edge.recognize.memory import Memory

MIN_VIEWS = 3
# An answer from fewer views needs a higher potential, in step with their mean's standard error.
PATIENT_VIEWS, HASTE_COST = 12, 0.55
# As shares of the threshold: what most views must reach singly, and the lead on the runner-up.
VOTE_SHARE, LEAD_SHARE = 0.65, 0.25
# Learnt views raise a look-alike's potential a little too, so the first part of their gain does not
# count. What does count has a limit.
LEARNT_TOLL, LEARNT_HELP = 0.04, 0.1
RIVAL_SHARE = 0.7  # of the threshold: a runner-up at this potential is a close match


class Match(NamedTuple):
    person: Person
    strength: float  # names the person if it reaches the memory's threshold
    potential: float
    enrolled_potential: float
    rivalled: bool


def best_match(memory: Memory, evidence: Summary) -> Match:
    """The likeliest person.

    The strength is the weakest of three tests, each scaled to the threshold: the potential of the
    template, the agreement of the latest single views, and the lead over the next person.
    """
    potentials = memory.potentials(evidence.template)
    best = int(potentials.argmax())
    gain = memory.learnt_share(evidence.template, best)
    enrolled = float(potentials[best]) - gain
    top = enrolled + min(gain, max(gain - LEARNT_TOLL, 0), LEARNT_HELP)
    potentials[best] = -1
    second = float(potentials.max())
    votes = memory.votes(evidence.recent, best).tolist()
    agreement = min(sorted(votes)[(len(votes) - 1) // 2], votes[-1])
    haste = HASTE_COST * max(evidence.views**-0.5 - PATIENT_VIEWS**-0.5, 0)
    lead = (top - second - haste / 2) / LEAD_SHARE
    strength = min(top - haste, agreement / VOTE_SHARE, lead)
    rivalled = second >= RIVAL_SHARE * memory.threshold and lead < memory.threshold
    return Match(memory.people[best], strength, top, enrolled, rivalled)
