"""The associative memory: a regularised projection of embeddings onto one name tag a person."""

import math
from collections.abc import Mapping

import numpy as np

from edge.arrays import Array
from edge.nets.cards import EmbedderCard
from edge.recognize.embedder import unit
from edge.recognize.gallery import Person

REGULARISATION = 0.5
THRESHOLD_CONFIDENCE = 0.9


class Memory:
    """Solved afresh for each state of the gallery, so forgetting is exact.

    Each person's views weigh 1 in all. Each tag's weights are scaled to unit length, so that a
    potential is a cosine, and a stranger's potentials spread alike for every tag.
    """

    def __init__(self, views: Mapping[Person, Array], card: EmbedderCard) -> None:
        views = {person: each.reshape(-1, each.shape[-1]) for person, each in views.items()}
        self.people = list(views)
        self.card = card
        sizes, thresholds = zip(*sorted(card.thresholds), strict=True)
        self.threshold = float(np.interp(math.log(len(views) or 1), np.log(sizes), thresholds))
        self._tags = np.zeros((0, 0), "f4")
        if views:
            weighted = np.concatenate([each / len(each) ** 0.5 for each in views.values()])
            scatter = weighted.T @ weighted + REGULARISATION * np.eye(weighted.shape[1])
            means = np.stack([each.mean(0) for each in views.values()])
            self._tags = unit(np.linalg.solve(scatter, means.T).T).astype("f4")

    def potentials(self, vectors: Array) -> Array:
        """Each name tag's answer to each unit vector, in the order of `people`."""
        answers: Array = vectors @ self._tags.T
        return answers

    def confidence(self, potential: float) -> float:
        """The odds rise by as much as strangers who reach this potential get rarer."""
        excess = (potential - self.threshold) / self.card.stranger_spread
        return 1 / (1 + (1 / THRESHOLD_CONFIDENCE - 1) * math.exp(-excess))
