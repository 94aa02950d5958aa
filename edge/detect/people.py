"""The person detector."""

from typing import NamedTuple

from edge.arrays import Image
from edge.detect import compiled
from edge.detect.heads import Heads
from edge.geometry import Box, resized
from edge.nets.cards import Pack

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
        card = pack.person_detector
        self.scores = Scores(card.keep_score, card.start_score, card.sure_score)
        self._heads = Heads(pack, card, SAME_PERSON_IOU, compiled.elect)

    def scan(self, image: Image, shrink: int = 1) -> list[Figure]:
        """Everybody, best first, in the picture's own pixels."""
        height, width = image.shape[:2]
        image = resized(image, (max(width // shrink, 1), max(height // shrink, 1)))
        figures = (
            Figure(Box(*row).scaled(shrink, shrink).clipped(width, height), score)
            for *row, score in self._heads.detect(image, self.scores.keep).tolist()
        )
        return [figure for figure in figures if figure.box.size >= 2]
