"""The person detector."""

from typing import NamedTuple

from edge.arrays import Image
from edge.detect import heads
from edge.geometry import Box, resized
from edge.nets.cards import Pack
from edge.nets.network import Network

SAME_PERSON_IOU = 0.5


class Figure(NamedTuple):
    box: Box
    score: float


class Scores(NamedTuple):
    """The least score to keep a track, to start or recover one, and to confirm one at once."""

    keep: float
    start: float
    sure: float


class PersonDetector:
    def __init__(self, pack: Pack) -> None:
        card = self._card = pack.person_detector
        self.scores = Scores(card.keep_score, card.start_score, card.sure_score)
        self._network = Network(pack.weights(card))

    def scan(self, image: Image, shrink: int = 1) -> list[Figure]:
        """Everybody, best first, in the picture's own pixels."""
        height, width = image.shape[:2]
        image = resized(image, (max(width // shrink, 1), max(height // shrink, 1)))
        rows = heads.detect(self._network, self._card, image, self.scores.keep, SAME_PERSON_IOU)
        boxes = (Box(*(shrink * row[:4]).tolist()).clipped(width, height) for row in rows)
        return [
            Figure(box, float(row[4]))
            for box, row in zip(boxes, rows, strict=True)
            if box.size >= 2
        ]
