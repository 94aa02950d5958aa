"""Correlation filters for a target's place and size, after Staple and DSST."""

import math

import cv2
import numpy as np

from edge.arrays import Array
from edge.track.fusion.gradients import histograms
from edge.track.fusion.windows import CELL_PX, CELLS, SIDE_PX, Window, between

RIDGE, SHARPNESS = 1e-2, 14.0  # the wanted peak is this many times narrower than the target
SCALES, SCALE_STEP, SCALE_SD, SCALE_PX, SCALE_ROOM = 9, 1.045, 1.1, 24, 1.03

_STEPS = np.arange(CELLS)
_WAVES = np.fft.fftfreq(CELLS)
_HALF = CELLS // 2 + 1
# For so small a picture, a product of matrices is quicker than the FFT.
_DFT = np.exp(-2j * np.pi * np.outer(_STEPS, _WAVES)).astype("c8")
_TAPER = np.sin(np.pi * (_STEPS + 0.5) / CELLS).astype("f4") ** 2
_ROWS = np.ascontiguousarray(_DFT[:, :_HALF] * _TAPER[:, None]).view("f4")
_COLUMNS = _DFT * _TAPER


def spectrum(features: Array) -> Array:
    rows = (features.reshape(-1, CELLS) @ _ROWS).view("c8").reshape(-1, CELLS, _HALF)
    waves: Array = _COLUMNS @ rows
    return waves


class _Filter:
    """Ridge regression from the shifts of an example to a peak, with running sums."""

    def __init__(self, wanted: Array, waves: Array) -> None:
        self._wanted, self._sum, self._power = wanted.astype("c8"), waves.conj(), _power(waves)

    def learn(self, waves: Array, rate: float) -> None:
        self._sum += rate * (waves.conj() - self._sum)
        self._power += rate * (_power(waves) - self._power)

    def kernel(self) -> Array:
        kernel: Array = self._sum * (self._wanted / (self._power + RIDGE))
        return kernel

    def respond(self, waves: Array) -> Array:
        response: Array = (self._sum * waves).sum(0) * self._wanted / (self._power + RIDGE)
        return response


def _power(waves: Array) -> Array:
    power: Array = (waves * waves.conj()).real.sum(0)
    return power


class PlaceFilter:
    def __init__(self, window: Window) -> None:
        sd = math.sqrt(window.target.real * window.target.imag) / SHARPNESS
        bell = np.exp(-0.5 * ((_STEPS - CELLS // 2) / sd) ** 2)
        self._filter = _Filter(np.fft.rfft2(np.outer(bell, bell)), spectrum(window.features))

    def respond(self, waves: Array) -> Array:
        """How like the target each shift is: 1 for its very image."""
        return np.fft.irfft2(self._filter.respond(waves)).astype("f4")

    def scan(self, features: Array) -> Array:
        """The response all over a wider window, by the filter's taps near the target."""
        taps = np.fft.irfft2(self._filter.kernel())[:, ::-1, ::-1]
        taps = np.roll(taps, (CELLS // 2 + 1,) * 2, (1, 2)) * np.outer(_TAPER, _TAPER)
        side = features.shape[1]
        waves = (np.fft.rfft2(features) * np.fft.rfft2(taps.astype("f4"), (side, side)).conj()).sum(
            0
        )
        return np.roll(np.fft.irfft2(waves), (CELLS // 2,) * 2, (0, 1)).astype("f4")

    def learn(self, waves: Array, shift: complex, rate: float) -> None:
        """From a window in which the target lies at `shift`."""
        phase = _WAVES[:, None] * shift.imag + _WAVES[:_HALF] * shift.real
        self._filter.learn(waves * np.exp(2j * np.pi * phase).astype("c8"), rate)


_SIZES = np.arange(SCALES) - SCALES // 2
_SIZE_DFT = np.exp(-2j * np.pi * np.outer(np.arange(SCALES), np.fft.rfftfreq(SCALES)))
_SIZE_DFT = (_SIZE_DFT * np.hanning(SCALES + 2)[1:-1, None]).astype("c8")


class SizeFilter:
    def __init__(self, window: Window) -> None:
        sides = np.array([window.target.real, window.target.imag]) * CELL_PX * SCALE_ROOM
        steps = (np.arange(SCALE_PX) + 0.5) / SCALE_PX - 0.5
        grid = np.stack(np.meshgrid(steps, steps), -1) * sides
        self._grid = np.concatenate([grid * SCALE_STEP**size for size in _SIZES]).astype("f4")
        bell = np.exp(-0.5 * (_SIZES / SCALE_SD) ** 2)
        self._filter = _Filter(np.fft.rfft(bell), self._waves(window, 0))

    def growth(self, window: Window, shift: complex, rate: float) -> float:
        """By what factor the target at `shift` has grown. It also learns from it."""
        waves = self._waves(window, shift)
        response = np.fft.irfft(self._filter.respond(waves), SCALES)
        best = int(response.argmax())
        steps = best + between(response, best) - SCALES // 2
        self._filter.learn(waves * np.exp(2j * np.pi * np.fft.rfftfreq(SCALES) * steps), rate)
        return float(SCALE_STEP**steps)

    def _waves(self, window: Window, shift: complex) -> Array:
        centre = shift * CELL_PX + (SIDE_PX - 1) * (0.5 + 0.5j)
        grid = (self._grid.view("c8") + centre).view("f4")
        sizes = cv2.remap(window.grey, grid, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        planes = histograms(sizes, 3)
        features = planes.reshape(len(planes), SCALES, -1).swapaxes(1, 2).reshape(-1, SCALES)
        waves: Array = (features @ _SIZE_DFT.view("f4")).view("c8")
        return waves
