"""How bodies look. Crops are cheap to keep, and are embedded only once somebody asks."""

from functools import cached_property

import cv2
import numpy as np

from edge.arrays import Array, Image
from edge.capture.frame import Frame
from edge.geometry import Box, resized
from edge.nets.cards import BodyCard, Pack
from edge.nets.network import Network
from edge.recognize.embedder import unit

LOOKS_KEPT, LOOK_GAP_S = 6, 0.4
FRAMING_RATIO = 1.35  # of boxes' shapes: a head and shoulders never look like the whole person
CHANGED_LOOKS = 3  # so many in a row have to be unlike the earlier ones


class BodyEmbedder:
    def __init__(self, pack: Pack) -> None:
        self.card = pack.body_embedder
        self._network = Network(pack.weights(self.card))

    def __call__(self, crop: Image) -> Array:
        return unit(self._network(cv2.resize(crop, self.card.crop_px))["embedding"].ravel())

    def look(self, frame: Frame, box: Box) -> "Look":
        crop = cut(frame.full, box.scaled(frame.zoom, frame.zoom), self.card.crop_px)
        return Look(self, crop, frame.time_s, box.h / box.w)


def cut(image: Image, box: Box, most_px: tuple[int, int]) -> Image:
    x, y, w, h = map(round, box.clipped(image.shape[1] - 1, image.shape[0] - 1))
    crop = image[y : y + h + 1, x : x + w + 1]
    return resized(crop, (min(crop.shape[1], most_px[0]), min(crop.shape[0], most_px[1]))).copy()


class Look:
    def __init__(self, embed: BodyEmbedder, crop: Image, time_s: float, tallness: float) -> None:
        self._embed, self._crop, self.time_s, self.tallness = embed, crop, time_s, tallness

    @cached_property
    def vector(self) -> Array:
        return self._embed(self._crop)


class Clothes:
    """A body's latest looks, from moments when nobody overlapped it."""

    def __init__(self, card: BodyCard) -> None:
        self._card = card
        self.looks: list[Look] = []
        self._vector: Array | None = None

    def due(self, now_s: float) -> bool:
        return not self.looks or now_s - self.looks[-1].time_s >= LOOK_GAP_S

    def add(self, look: Look) -> None:
        self.looks, self._vector = [*self.looks[1 - LOOKS_KEPT :], look], None

    @property
    def vector(self) -> Array:
        if self._vector is None:
            self._vector = unit(np.sum([look.vector for look in self.looks], axis=0))
        return self._vector

    def unlike(self, vector: Array) -> float:
        """Up to 0, these are the same clothes; from 1, they are others."""
        return self._unlikeness(float(self.vector @ vector))

    def change_since(self, time_s: float) -> float:
        """How unlike the earlier looks the latest ones all are, if they came after a time."""
        earlier, latest = self.looks[:-CHANGED_LOOKS], self.looks[-CHANGED_LOOKS:]
        if not earlier or latest[0].time_s <= time_s:
            return 0.0
        tallness = max(look.tallness for look in latest)
        if (
            not 1 / FRAMING_RATIO
            < tallness / max(look.tallness for look in earlier)
            < FRAMING_RATIO
        ):
            return 0.0
        return self._unlikeness(max(float(a.vector @ b.vector) for a in earlier for b in latest))

    def _unlikeness(self, cosine: float) -> float:
        same, other = self._card.same_cosine, self._card.other_cosine
        return (same - cosine) / (same - other)
