"""A view of a face as a unit vector."""

import io
from zipfile import BadZipFile

import cv2
import numpy as np

from edge.arrays import Array
from edge.errors import InputError
from edge.nets.cards import BUNDLED, Pack, read_pack, sha256
from edge.nets.network import Network
from edge.recognize.chips import TEMPLATE, View, standardised
from edge.recognize.cohort import Cohort
from edge.recognize.quality import Quality

VARIANTS = 3


class Embedder:
    def __init__(self, pack: Pack) -> None:
        self.card = pack.embedder
        self._network = Network(pack.weights(self.card))
        aids = {key: pack.read(name) for key, name in self.card.aids.items()}
        data = aids.get("whitening", b"")
        try:
            self._whitening = np.load(io.BytesIO(data)).astype("f4") if data else None
            self.cohort = Cohort(aids.get("cohort", b""))
            self.quality = Quality(aids.get("quality", b""))
        except (ValueError, LookupError, BadZipFile) as error:
            raise InputError(
                f"{pack.folder}: the embedder's card names a bad file: {error}"
            ) from error
        self._pupil = Embedder(read_pack(BUNDLED)) if self.card.bundled_weight else None
        pupil = f"{self._pupil.card.sha256}{self.card.bundled_weight}" if self._pupil else ""
        weights = self.card.same_as or self.card.sha256
        self.source = sha256(f"{weights}{self.card.standardise}{pupil}".encode())
        self.key = sha256(self.source.encode() + data)  # equal where vectors can be compared

    def __call__(self, view: View, *, mirror: bool = False) -> Array:
        return self.whitened(self.raw(view, mirror=mirror))

    def raw(self, view: View, *, mirror: bool = False) -> Array:
        """The network's own output, whose length tells of the view's quality."""
        chip = view.chip(self.card.chip_px)
        if mirror:
            chip = cv2.flip(chip, 1)
        if self.card.standardise:
            chip = standardised(chip)
        raw = self._network(chip)["embedding"].ravel()
        if self._pupil:  # it was taught to see through noise and darkness, and errs differently
            weight = self.card.bundled_weight * np.linalg.norm(raw)
            raw += weight * unit(self._pupil.raw(view, mirror=mirror))
        return raw

    def warm(self) -> None:
        """A network's first call is slow, which the first visitor should not have to wait for."""
        side = self.card.chip_px
        self.raw(View(np.zeros((side, side, 3), "u1"), TEMPLATE * side))

    def whitened(self, raw: Array) -> Array:
        if self._whitening is None:
            return unit(raw)
        return unit((unit(raw) - self._whitening[0]) @ self._whitening[1:])

    def variants(self, view: View, vector: Array | None = None) -> Array:
        """What is remembered of an enrolled view: its own vector, and the distant ones."""
        own = self(view) if vector is None else vector
        return np.vstack([own, self.whitened(self.raw_distant(view))])

    def raw_distant(self, view: View) -> Array:
        """From afar, and from afar at night."""
        far = view.distant()
        return np.stack([self.raw(far, mirror=True), self.raw(far.grey())])


def unit(vectors: Array) -> Array:
    """Each vector along the last axis scaled to length 1."""
    scaled: Array = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)
    return scaled
