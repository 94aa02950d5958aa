"""A view of a face as a unit vector."""

import io

import cv2
import numpy as np

from edge.arrays import Array
from edge.errors import InputError
from edge.nets.cards import Pack, sha256
from edge.nets.network import Network
from edge.recognize.chips import View, standardised

VARIANTS = 3


class Embedder:
    def __init__(self, pack: Pack) -> None:
        self.card = pack.embedder
        self._network = Network(pack.weights(self.card))
        data = pack.read(self.card.whitening) if self.card.whitening else b""
        try:
            self._whitening = np.load(io.BytesIO(data)).astype("f4") if data else None
        except ValueError as error:
            raise InputError(f"{pack.folder / self.card.whitening}: {error}") from error
        # Equal for embedders whose vectors can be compared.
        self.key = sha256(f"{self.card.sha256}{self.card.standardise}".encode() + data)

    def __call__(self, view: View, *, mirror: bool = False) -> Array:
        chip = view.chip(self.card.chip_px)
        if mirror:
            chip = cv2.flip(chip, 1)
        if self.card.standardise:
            chip = standardised(chip)
        vector = unit(self._network(chip)["embedding"].ravel())
        if self._whitening is None:
            return vector
        return unit((vector - self._whitening[0]) @ self._whitening[1:])

    def variants(self, view: View) -> Array:
        """What is remembered of an enrolled view: itself, from afar, and from afar at night."""
        distant = view.distant()
        return np.stack([self(view), self(distant, mirror=True), self(distant.grey())])


def unit(vectors: Array) -> Array:
    """Each vector along the last axis scaled to length 1."""
    scaled: Array = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)
    return scaled
