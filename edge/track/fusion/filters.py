"""A target's correlation filters and colours, which follow it on ordinary frames."""

from typing import NamedTuple

import cv2

from edge.arrays import Array, Image
from edge.geometry import Box
from edge.track.colours import Colours
from edge.track.fusion.correlation import PlaceFilter, SizeFilter, spectrum
from edge.track.fusion.windows import CELLS, Window, peak

# The shares of the models that a frame replaces.
PLACE_RATE, SIZE_RATE, COLOUR_RATE, USUAL_RATE = 0.012, 0.009, 0.04, 0.05
COLOUR_WEIGHT, SIZE_GAIN, FIRST_GRIP = 0.45, 1.1, 0.7
SURROUND_SHARE = 0.7
_MIDDLE = CELLS * (0.5 + 0.5j)


class Sight(NamedTuple):
    window: Window
    waves: Array
    shift: complex  # of the target in the window, in cells
    grip: float  # the filter's response there, as a share of the usual one
    colour: float

    @property
    def centre(self) -> complex:
        return self.window.at(self.shift)


class Filters:
    def __init__(self, window: Window) -> None:
        self._place, self._size = PlaceFilter(window), SizeFilter(window)
        self._colours = Colours(window.small, _MIDDLE, window.target)
        self._usual, self._usual_colour = FIRST_GRIP, float(self._colour(window).max())

    def colour_excess(self, sight: Sight) -> float:
        """Over the usual, in the grip's unit."""
        return (sight.colour - self._usual_colour) / self._usual

    def look(self, image: Image, box: Box) -> Sight:
        window = Window(image, box)
        waves = spectrum(window.features)
        response, colour = self._place.respond(waves), self._colour(window)
        shift = peak(response + colour)
        cell = CELLS // 2 + round(shift.imag), CELLS // 2 + round(shift.real)
        return Sight(window, waves, shift, float(response[cell]) / self._usual, float(colour[cell]))

    def scan(self, wide: Window) -> Array:
        """How like the target each cell of a wider window is."""
        likeness: Array = (self._place.scan(wide.features) + self._colour(wide)) / self._usual
        return likeness

    def learn_place(self, sight: Sight, frames: float) -> None:
        self._usual *= 1 + frames * USUAL_RATE * (sight.grip - 1)
        self._usual_colour += frames * USUAL_RATE * (sight.colour - self._usual_colour)
        self._place.learn(sight.waves, sight.shift, frames * PLACE_RATE)

    def learn_size(self, sight: Sight, frames: int) -> float:
        """Returns the factor by which the target has grown."""
        return float(self._size.growth(sight.window, sight.shift, frames * SIZE_RATE) ** SIZE_GAIN)

    def learn_colours(self, sight: Sight, frames: int) -> None:
        window = sight.window
        self._colours.learn(
            window.small, _MIDDLE + sight.shift, window.target, frames * COLOUR_RATE
        )

    def _colour(self, window: Window) -> Array:
        sides = max(round(window.target.real), 1), max(round(window.target.imag), 1)
        chances = self._colours.project(window.small)
        around = cv2.blur(chances, (2 * sides[0], 2 * sides[1]))  # a wall of its colour is not it
        return COLOUR_WEIGHT * (cv2.blur(chances, sides) - SURROUND_SHARE * around)
