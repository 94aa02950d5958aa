"""Any object, from one box. Each level runs only when the one below is not sure enough: the RVM,
then the correlation filters, then model fusion."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from edge.arrays import Array, Image
from edge.geometry import Box
from edge.track import expert, kalman
from edge.track.fusion.correlation import spectrum
from edge.track.fusion.filters import Filters, Sight
from edge.track.fusion.search import Search
from edge.track.fusion.windows import CELL_PX, SIDE_PX, Window

EXPERT_GRIP, EXPERT_FRAMES = 0.9, 4  # the RVM's least grip, and the frames between its trainings
SIZE_FRAMES, MEMORY_FRAMES = 2, 4  # between updates of the size, and of the slower models
UNSURE, FOUND = 0.43, 0.55  # shares of the usual grip: one begins a loss, and the other ends it
PACE_RATE, PACE_SHARE, LOST_PACE = 0.3, 0.5, 0.9
LEAST_PX = 4.0
LEVELS = ("rvm", "filters", "fusion")


class ObjectTracker:
    """`init` it with a picture and a box, then `update` it with each later picture.

    Pictures are uint8 arrays, grey or B, G, R. Boxes are x, y, w, h in 0-based pixels.
    """

    def __init__(self, levels: Sequence[str] = LEVELS) -> None:
        self.sure = False  # is the latest box more than a guess?
        self.grip = 1.0  # how like itself the object looks, where 1 is as usual
        self.level = ""  # the one that gave it
        self._levels = levels

    def init(self, image: Image, box: Sequence[float]) -> None:
        """Raises ValueError if the box has no size or lies outside the picture."""
        image, self._box = _coloured(image), Box(*map(float, box))
        height, width = image.shape[:2]
        if not (all(map(math.isfinite, self._box)) and min(self._box[2:]) >= 1):
            raise ValueError("a box has to be at least 1 px wide and high")
        if not self._box.shared_area(Box(0, 0, width, height)) > self._box.w * self._box.h / 4:
            raise ValueError(f"the box lies outside the {width}x{height} picture")
        window = Window(image, self._box)
        self._filters = Filters(window)
        self._search = Search(image, Sight(window, spectrum(window.features), 0j, 1, 0))
        self._expert: expert.Expert | None = None
        self._last, self._pace = self._box.centre, 0j  # the last sure place, and pixels a frame
        self._frame = self._lost = self._placed = self._sized = self._remembered = 0
        self._trained = -EXPERT_FRAMES
        self.sure, self.level = True, "filters"

    def update(self, image: Image, near: complex | None = None) -> Box:
        """The object's box; the best guess, if it is not `sure`. `near` is a hint of its centre."""
        if not self.level:
            raise ValueError("call init before update")
        image, before = _coloured(image), self._box.centre if near is None else near
        self._frame += 1
        expected = Box.around(before + PACE_SHARE * self._pace, self._box.w, self._box.h)
        centre = self._by_expert(image, expected)
        if centre is None:
            centre = self._by_filters(image, expected)
        if self.sure and not self._lost:
            self._pace += PACE_RATE * (centre - before - self._pace)
        elif not self.sure:
            self._pace *= LOST_PACE
        self._lost, self._last = (0, centre) if self.sure else (self._lost + 1, self._last)
        height, width = image.shape[:2]
        centre = complex(min(max(centre.real, 0), width), min(max(centre.imag, 0), height))
        self._box = Box.around(centre, self._box.w, self._box.h)
        return self._box

    def _by_expert(self, image: Image, box: Box) -> complex | None:
        """On every other frame at most, since the filters have to keep learning."""
        if not (self._expert and self.sure and self.level != "rvm"):
            return None
        window = Window(image, box)
        state = kalman.start(_pose(window, 0j), np.full(4, 1e3), np.zeros(4))
        if expert.step(window.grey, state, *self._expert) < EXPERT_GRIP:
            self._expert = None
            return None
        self.level = "rvm"
        return window.at((complex(*state[:2, kalman.VALUE]) - _CENTRE) / CELL_PX)

    def _by_filters(self, image: Image, box: Box) -> complex:
        sight, self.level = self._filters.look(image, box), "filters"
        self.sure = sight.grip >= (FOUND if self._lost else UNSURE) or "fusion" not in self._levels
        if not self.sure:
            sight, score = self._search.find(image, self._filters, sight, self._last, self._lost)
            self.sure, self.level = score >= FOUND, "fusion"
        self.grip = sight.grip
        if self.sure:  # so nothing is learnt of whatever hides the object
            self._learn(image, sight)
        return sight.centre

    def _learn(self, image: Image, sight: Sight) -> None:
        frame, filters = self._frame, self._filters
        filters.learn_place(sight, min(frame - self._placed, 2))
        self._placed = frame
        if frame - self._sized >= SIZE_FRAMES:
            w, h = self._box[2:]
            growth = max(filters.learn_size(sight, SIZE_FRAMES), min(LEAST_PX / min(w, h), 1))
            growth = min(growth, max(max(image.shape) / max(w, h), 1))
            self._box, self._sized = Box.around(self._box.centre, w * growth, h * growth), frame
        if frame - self._remembered >= MEMORY_FRAMES:
            filters.learn_colours(sight, MEMORY_FRAMES)
            self._search.learn(image, sight)
            self._remembered = frame
        if "rvm" in self._levels and not self._expert and frame - self._trained >= EXPERT_FRAMES:
            self._expert = expert.train(sight.window.grey, _pose(sight.window, sight.shift))
            self._trained = frame


_CENTRE = SIDE_PX * (0.5 + 0.5j)


def _pose(window: Window, shift: complex) -> Array:
    centre, size = (
        _CENTRE + CELL_PX * shift,
        CELL_PX * math.sqrt(window.target.real * window.target.imag),
    )
    return np.array([centre.real, centre.imag, math.log(size), 0.0])


def _coloured(image: Image) -> Image:
    if (
        image.dtype != np.uint8
        or image.shape[2:] not in ((), (3,))
        or image.ndim < 2
        or not image.size
    ):
        raise ValueError("a picture is an array of uint8, grey or B, G, R")
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image
