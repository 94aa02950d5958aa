"""A track's views, clustered and aggregated as they come (after Tu et al., and CAFace)."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from edge.arrays import Array
from edge.recognize.embedder import unit
from edge.recognize.quality import Quality, Signs

CLUSTERS, RECENT_VIEWS = 4, 5
TEMPERATURE = 0.15  # a view that is predicted this much nearer weighs e times as much
CLUSTER_COSINE = 0.6
SHARED_ERROR = 0.1  # the correlation of the errors of one cluster's views
MAX_CLUSTER_VIEWS = 30  # beyond it, a cluster's old views fade


def weight_of(distance: float) -> float:
    return math.exp(-distance / TEMPERATURE)


def view_weight(quality: Quality, signs: Signs, raw: Array | None = None) -> float:
    """Without its raw embedding, the weight that a view is likely to get."""
    return weight_of(quality.distance(signs, None if raw is None else float(np.linalg.norm(raw))))


class Summary(NamedTuple):
    template: Array
    views: float  # as many equally good views would be as sure
    recent: Array  # the latest embeddings, newest last


class Evidence:
    """Its size is constant. Like views err alike, so a cluster's say grows less than its count:
    a long run of distant views does not outvote the first few close ones."""

    def __init__(self) -> None:
        self.count = 0
        self.best_weight = 0.0
        self._recent: deque[Array] = deque(maxlen=RECENT_VIEWS)
        self._sums = np.zeros((CLUSTERS, 0), "f4")
        self._totals = np.zeros((3, CLUSTERS))  # of each cluster: views, weights, squared weights

    def add(self, vector: Array, weight: float) -> None:
        if not self.count:
            self._sums = np.zeros((CLUSTERS, len(vector)), "f4")
        likeness = unit(self._sums) @ vector
        k = int(likeness.argmax())
        if likeness[k] < CLUSTER_COSINE and not self._totals[0].all():
            k = int(self._totals[0].argmin())
        if self._totals[0, k] >= MAX_CLUSTER_VIEWS:
            kept = 1 - 1 / MAX_CLUSTER_VIEWS
            self._sums[k] *= kept
            self._totals[:, k] *= kept
        self._sums[k] += weight * vector
        self._totals[:, k] += (1, weight, weight * weight)
        self._recent.append(vector)
        self.count, self.best_weight = self.count + 1, max(self.best_weight, weight)

    def summary(self) -> Summary:
        counts, weights, squares = self._totals
        say = 1 / (1 + SHARED_ERROR * (counts - 1))
        template = (say / self.best_weight).astype("f4") @ self._sums
        views = (say @ weights) ** 2 / (say**2 @ squares)
        return Summary(unit(template), float(views), np.array(self._recent))
