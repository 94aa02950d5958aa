"""The colours of one target against its surroundings. None is assumed: each is learnt."""

import numpy as np

from edge.arrays import Array, Image

BINS = 16
CORE_SHARE = 0.8  # of the target's sides: the rest is as likely to be background


class Colours:
    def __init__(self, picture: Image, centre: complex, sides: complex) -> None:
        self._own, self._other = _histograms(picture, centre, sides)

    def learn(self, picture: Image, centre: complex, sides: complex, rate: float) -> None:
        for kept, seen in zip(
            (self._own, self._other), _histograms(picture, centre, sides), strict=True
        ):
            kept += rate * (seen - kept)

    def project(self, picture: Image) -> Array:
        """The chance that each pixel is the target's."""
        bins = _bins(picture)
        own = self._own[bins]
        chances: Array = own / (own + self._other[bins] + 1e-4)
        return chances


def _bins(picture: Image) -> Array:
    bins: Array = (picture >> 4).astype("f4") @ np.array([BINS * BINS, BINS, 1], "f4")
    return bins.astype(np.intp)


def _histograms(picture: Image, centre: complex, sides: complex) -> tuple[Array, Array]:
    bins = _bins(picture)

    def count(share: float) -> Array:
        start, stop = centre - share * sides / 2, centre + share * sides / 2
        left, top, right, bottom = (
            max(round(at), 0) for at in (start.real, start.imag, stop.real, stop.imag)
        )
        return np.bincount(bins[top : bottom or 1, left : right or 1].ravel(), minlength=BINS**3)

    own, other = count(CORE_SHARE), np.bincount(bins.ravel(), minlength=BINS**3) - count(1)
    return (own / max(own.sum(), 1)).astype("f4"), (other / max(other.sum(), 1)).astype("f4")
