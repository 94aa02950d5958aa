"""The associative memory: a regularised projection of embeddings onto one name tag a person."""

import math
from collections.abc import Mapping

import numpy as np

from edge.arrays import Array
from edge.nets.cards import EmbedderCard
from edge.recognize.embedder import Embedder, unit
from edge.recognize.gallery import MAX_LEARNT, Person

REGULARISATION = 0.5
MAX_VECTORS = 48  # of one person's enrolled views
# The share of a vector's energy that has to lie outside the span of the person's others.
NOVELTY, LEARNT_NOVELTY = 0.05, 0.15
# Once it is known how well a person matches on this camera, a view that falls this far short of
# that is more likely a look-alike's.
SETTLED_LEARNT, SHORTFALL = 2, 0.05
LEARNT_WEIGHT = 0.7  # the most that a person's learnt views weigh, beside 1 for the enrolled ones


def threshold_of(card: EmbedderCard, people: int) -> float:
    sizes, thresholds = zip(*sorted(card.thresholds), strict=True)
    return float(np.interp(math.log(people or 1), np.log(sizes), thresholds))


def confidence_of(card: EmbedderCard, excess: float) -> float:
    """The chance that a name is right, when its strength passes the threshold by `excess`."""
    odds_against = (1 / card.threshold_confidence - 1) * math.exp(-excess / card.stranger_spread)
    return 1 / (1 + odds_against)


def novel(vectors: Array) -> Array:
    """The unit vectors that the projection rule admits, the most novel first."""
    gram, energy = vectors @ vectors.T, np.ones(len(vectors))
    basis, admitted = np.zeros((min(MAX_VECTORS, len(vectors)), len(vectors))), []
    for row in basis:  # each vector's coordinate along one axis of the span
        best = int(energy.argmax())
        if energy[best] < NOVELTY:
            break
        row[:] = (gram[best] - basis[:, best] @ basis) / math.sqrt(energy[best])
        energy -= row * row
        admitted.append(best)
    return vectors[admitted]


class Memory:
    """Solved afresh at each change, so forgetting is exact.

    Each tag's weights are scaled to unit length, so that a potential is a cosine, and a stranger's
    potentials spread alike for every tag. There are two sets of tags: one from the enrolled views
    alone, which nothing on site can move, and one from those and the learnt views together.
    """

    def __init__(
        self,
        enrolled: Mapping[Person, Array],
        embedder: Embedder,
        learnt: Mapping[Person, Array] | None = None,
        cautions: Mapping[str, float] | None = None,
    ) -> None:
        self.people, self.card, self._cohort = list(enrolled), embedder.card, embedder.cohort
        self.threshold = threshold_of(self.card, len(enrolled))
        self._enrolled = [novel(each.reshape(-1, each.shape[-1])) for each in enrolled.values()]
        self._learnt: dict[int, Array] = {}
        if not enrolled:
            return
        self._means = np.stack([each.mean(0) for each in self._enrolled])
        weighted = np.concatenate([each / len(each) ** 0.5 for each in self._enrolled])
        self._scatter = weighted.T @ weighted + REGULARISATION * np.eye(weighted.shape[1])
        self._tags = self._enrolled_tags = _tags(self._scatter, self._means)
        self._discounts = self._cohort.discount(self._tags)
        if cautions:
            self._discounts = self._discounts + [cautions.get(id, 0.0) for id, _ in self.people]
        for index, person in enumerate(self.people):
            if learnt and person in learnt and learnt[person].shape[1] == self._means.shape[1]:
                # Somebody who was enrolled later may have the better claim to a learnt view.
                own = (learnt[person] @ self._enrolled_tags.T).argmax(1) == index
                if own.any():
                    self._learnt[index] = learnt[person][own]
        if self._learnt:
            self._solve()

    def potentials(self, vectors: Array) -> Array:
        """Each name tag's discounted answer to each unit vector, in the order of `people`."""
        answers: Array = vectors @ self._tags.T - self._discounts
        answers -= self._cohort.discount(vectors)[..., None]
        return answers

    @property
    def synapses(self) -> Array:
        """A row of weights for each of `people`."""
        return self._tags

    def votes(self, vectors: Array, index: int) -> Array:
        """One tag's plain answers."""
        answers: Array = vectors @ self._tags[index]
        return answers

    def learnt_share(self, vector: Array, index: int) -> float:
        """How much of one tag's answer is owed to what was learnt."""
        return float(vector @ (self._tags[index] - self._enrolled_tags[index]))

    def learn(self, person: Person, vector: Array) -> bool:
        """Admit a view from this camera if it is novel and no outlier. The oldest may make way."""
        index = self.people.index(person)
        learnt = self._learnt.get(index, self._means[:0])
        if len(learnt) >= SETTLED_LEARNT:
            own = learnt @ self._enrolled_tags[index]
            if vector @ self._enrolled_tags[index] < np.median(own) - SHORTFALL:
                return False
        known = np.concatenate([self._enrolled[index], learnt])
        # The ridge keeps a chance direction among many views from counting as known.
        shares = np.linalg.solve(known @ known.T + NOVELTY * np.eye(len(known)), known @ vector)
        if np.sum((vector - shares @ known) ** 2) < LEARNT_NOVELTY:
            return False
        self._learnt[index] = np.vstack([learnt, vector])[-MAX_LEARNT:]
        self._solve()
        return True

    def confidence(self, strength: float) -> float:
        return confidence_of(self.card, strength - self.threshold)

    def _solve(self) -> None:
        means, weighted = self._means.copy(), []
        for index, vectors in self._learnt.items():
            each = LEARNT_WEIGHT / (len(vectors) + 1)
            means[index] += each * vectors.sum(0)
            weighted.append(vectors * each**0.5)
        stacked = np.concatenate(weighted)
        self._tags = _tags(self._scatter + stacked.T @ stacked, means)


def _tags(scatter: Array, means: Array) -> Array:
    return np.ascontiguousarray(unit(np.linalg.solve(scatter, means.T).T), "f4")
