"""Faces at large, against which a potential is discounted (adaptive score normalisation).

An embedder crowds some kinds of face together, such as babies, or any face in poor light. Two
strangers from such a crowd are alike by chance, so their likeness counts for less.
"""

import io

import numpy as np

from edge.arrays import Array

NEIGHBOURS = 8
DISCOUNT = 0.5  # of the crowding beyond the usual, for the face and again for the name tag


class Cohort:
    def __init__(self, data: bytes = b"") -> None:
        """With no data, nothing is discounted."""
        self._centres = None
        if data:
            parts = np.load(io.BytesIO(data))
            self._centres, self._usual = (
                parts["centres"] / np.float32(parts["scale"]),
                float(parts["usual"]),
            )

    def discount(self, vectors: Array) -> Array:
        if self._centres is None:
            return np.zeros(vectors.shape[:-1], "f4")
        # There is no bonus for a face that seems rare: the cohort may only lack its kind.
        excess = np.maximum(crowding(vectors, self._centres) - self._usual, 0)
        return np.asarray(DISCOUNT * excess)


def crowding(vectors: Array, centres: Array) -> Array:
    """Each unit vector's mean cosine with the nearest centres."""
    nearest = np.partition(vectors @ centres.T, -NEIGHBOURS)[..., -NEIGHBOURS:]
    mean: Array = nearest.sum(-1) / NEIGHBOURS
    return mean
