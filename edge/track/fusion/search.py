"""Hierarchical model fusion: where a target is, when the filter that follows it is unsure.

The patches vote first, and steer the main model's candidates. A candidate's score is the sum of
log-likelihoods: its own look, its link to the votes, and its distance from where the target was.
"""

import math
from collections import deque

import cv2
import numpy as np

from edge.arrays import Array, Image
from edge.geometry import Box
from edge.track.fusion.filters import Filters, Sight
from edge.track.fusion.subspace import Subspace, tensors
from edge.track.fusion.vocabulary import Vocabulary
from edge.track.fusion.windows import CELLS, Window, peak

SIGHTINGS = 3  # that the vocabulary is made from
REACH, CANDIDATES, APART_CELLS = 3, 3, 5
MAIN_WEIGHT, VOTE_WEIGHT, DISTANCE_WEIGHT = 0.15, 0.5, 0.05
RESIDUAL_FLOOR, SPREADING_FRAMES = 0.02, 5
STILL_WEIGHT, STILL_LEVELS, STILL_RESIDUAL = 0.4, 30.0, 0.3
COLOUR_SHARE, LOYALTY = 0.6, 0.15  # the second favours staying with the last guess
# In a long loss, the search takes turns around the last sure place. These are in cells.
_ROVING = [2 * CELLS * way for way in (0, 1, -1, 1j, -1j, 0, 1 + 1j, -1 - 1j, 1 - 1j, -1 + 1j)]


class Search:
    def __init__(self, image: Image, sight: Sight) -> None:
        box = sight.window.box
        self._main = Subspace(tensors(image, np.array([box.centre]), box))
        self._sightings = deque([(sight.window, sight.shift)], maxlen=SIGHTINGS)
        self._vocabulary: Vocabulary | None = None  # made only when it is needed
        self._before = image.copy()

    def learn(self, image: Image, sight: Sight) -> None:
        self._main.learn(tensors(image, np.array([sight.centre]), sight.window.box))
        self._sightings.append((sight.window, sight.shift))
        self._vocabulary, self._before = None, image.copy()

    def find(
        self, image: Image, filters: Filters, near: Sight, last: complex, lost_frames: int
    ) -> tuple[Sight, float]:
        """The best of `near` and the candidates around `last`, and its score: 1 is as usual."""
        _, _, w, h = near.window.box
        rove = _ROVING[lost_frames % len(_ROVING)] * (lost_frames >= SPREADING_FRAMES)
        wide = Window(
            image, Box.around(last + near.window.at(rove) - near.window.at(0), w, h), REACH
        )
        self._vocabulary = self._vocabulary or Vocabulary(self._sightings)
        votes = VOTE_WEIGHT * self._vocabulary.votes(wide)
        hope, sights = filters.scan(wide) + votes - STILL_WEIGHT * self._stillness(wide), [near]
        for _ in range(CANDIDATES):
            centre = wide.at(peak(hope))
            cv2.circle(hope, _cell(wide, centre), APART_CELLS, -np.inf, cv2.FILLED)
            sights.append(filters.look(image, Box.around(centre, w, h)))  # which refines it
        centres = np.array([sight.centre for sight in sights])
        patches = tensors(image, centres, wide.box)
        residuals = self._main.residuals(patches)
        columns, rows = np.transpose([_cell(wide, centre) for centre in centres])
        changes = (patches - tensors(self._before, centres, wide.box)) ** 2
        moved_off = abs(centres - self._sightings[-1][0].box.centre) > wide.box.size
        still = np.exp(-changes.mean((1, 2, 3)) / STILL_RESIDUAL) * moved_off
        spread = wide.box.size * math.sqrt(1 + lost_frames / SPREADING_FRAMES)
        scores: Array = (
            np.array([sight.grip + COLOUR_SHARE * filters.colour_excess(sight) for sight in sights])
            - MAIN_WEIGHT * np.log(residuals / (self._main.usual + RESIDUAL_FLOOR) + 1e-3)
            + votes[rows, columns]
            - STILL_WEIGHT * still
            - DISTANCE_WEIGHT * abs(centres - last) / spread
        )
        scores[0] += LOYALTY
        return sights[scores.argmax()], float(scores.max())

    def _stillness(self, wide: Window) -> Array:
        """Up to 1 where the picture is as it was before the loss: what is there is background."""
        change = cv2.absdiff(wide.small, Window(self._before, wide.box, REACH).small).max(2)
        sides = max(round(wide.target.real), 1), max(round(wide.target.imag), 1)
        stillness: Array = np.exp(-cv2.blur(change, sides).astype("f4") / STILL_LEVELS)
        return stillness


def _cell(window: Window, point: complex) -> tuple[int, int]:
    side, away = len(window.small), point - window.box.centre
    x, y = (
        min(max(round(part) + side // 2, 0), side - 1)
        for part in (away.real / window.cell.real, away.imag / window.cell.imag)
    )
    return x, y
