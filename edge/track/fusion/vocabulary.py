"""The auxiliary model of Bozorgtabar and Goecke: HOG patches, a vocabulary of them clustered by a
supervised Gaussian mixture, and their votes for the target's centre."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.arrays import Array
from edge.track.fusion.gradients import ORIENTATIONS
from edge.track.fusion.windows import Window

PART_CELLS = 3  # a patch is 2x2 parts
WORDS, ROUNDS, LEAST_VARIANCE = 16, 5, 0.02
PURITY_WEIGHT = 3.0  # of the labels' likelihood, beside the descriptors'
VOTERS, VOTE_SHARPNESS, VOTE_SD = 8, 8.0, 1.2
_REACH = PART_CELLS // 2 + 1


def descriptors(window: Window) -> Array:
    """Of the patch around each cell."""
    planes = np.ascontiguousarray(window.features[:ORIENTATIONS].transpose(1, 2, 0))
    parts = cv2.copyMakeBorder(
        cv2.blur(planes, (PART_CELLS,) * 2), _REACH, _REACH, _REACH, _REACH, cv2.BORDER_CONSTANT
    )
    side, corners = len(planes), (0, 2 * _REACH)
    return np.concatenate([parts[y : y + side, x : x + side] for y in corners for x in corners], 2)


def _offsets(side: int) -> Array:
    steps = np.arange(side) - side // 2
    offsets: Array = steps + 1j * steps[:, None]
    return offsets


class Vocabulary:
    def __init__(self, sightings: Sequence[tuple[Window, complex]]) -> None:
        """From windows and the target's shift in each. The last one supplies the voters."""
        samples, labels = [], []
        for window, shift in sightings:
            patches = descriptors(window)[::2, ::2].reshape(-1, 4 * ORIENTATIONS)
            offsets = _offsets(len(window.small))[::2, ::2].ravel() - shift
            inside = (abs(offsets.real) < window.target.real / 2) & (
                abs(offsets.imag) < window.target.imag / 2
            )
            samples.append(patches)
            labels.append(inside)
        self._fit(np.concatenate(samples), np.concatenate(labels))
        confidences = np.where(inside, self.confidences(patches) * patches.sum(1), -np.inf)
        best = np.argsort(-confidences)[: min(VOTERS, inside.sum())]
        self._voters, self._offsets = patches[best], offsets[best]

    def confidences(self, patches: Array) -> Array:
        """From 0 for a patch like the background's words to 1 for one like the target's."""
        confidences: Array = _softmax(self._likelihoods(patches)) @ self._purity
        return confidences

    def votes(self, window: Window) -> Array:
        """For each cell, the share of the voters that put the target's centre there."""
        side = len(window.small)
        patches = descriptors(window).reshape(side * side, -1)
        distances = (patches * patches).sum(1) - 2 * self._voters @ patches.T
        distances += (self._voters * self._voters).sum(1, keepdims=True)
        votes = np.zeros((side, side), "f4")
        for voter, offset, row in zip(self._voters, self._offsets, distances, strict=True):
            nearest = np.argpartition(row, 3)[:3]
            likeness = np.exp(-VOTE_SHARPNESS * row[nearest] / (voter @ voter + 1e-6))
            ys, xs = nearest // side - round(offset.imag), nearest % side - round(offset.real)
            inside = (ys >= 0) & (ys < side) & (xs >= 0) & (xs < side)
            np.add.at(
                votes,
                (ys[inside], xs[inside]),
                (likeness * self.confidences(patches[nearest]))[inside],
            )
        spread = 2 * np.pi * VOTE_SD**2 / max(len(self._voters), 1)
        return cv2.GaussianBlur(votes, (0, 0), VOTE_SD) * spread

    def _fit(self, samples: Array, labels: Array) -> None:
        """Expectation maximisation, in which a word also has to explain its samples' labels."""
        ranked = np.argsort(labels + samples.sum(1) / (samples.sum(1).max() + 1))
        shares = np.zeros((len(samples), WORDS), "f4")
        others = int((~labels).sum())
        for part, first in ((ranked[:others], 0), (ranked[others:], WORDS // 2)):
            shares[part, first + samples[part].argmax(1) % (WORDS // 2)] = 1
        for _ in range(ROUNDS):
            weights = shares.sum(0) + 1e-3
            self._means = shares.T @ samples / weights[:, None]
            squares = shares.T @ (samples * samples) / weights[:, None]
            self._precisions = 1 / (np.maximum(squares - self._means**2, 0) + LEAST_VARIANCE)
            self._bias = (
                np.log(weights)
                + (np.log(self._precisions) - self._means**2 * self._precisions).sum(1) / 2
            )
            self._purity = (shares[labels].sum(0) + 0.5) / (weights + 1)
            agreement = np.log(np.where(labels[:, None], self._purity, 1 - self._purity))
            shares = _softmax(self._likelihoods(samples) + PURITY_WEIGHT * agreement)

    def _likelihoods(self, patches: Array) -> Array:
        linear = patches @ (self._means * self._precisions).T
        likelihoods: Array = linear - (patches * patches) @ self._precisions.T / 2 + self._bias
        return likelihoods


def _softmax(values: Array) -> Array:
    odds = np.exp(values - values.max(1, keepdims=True))
    shares: Array = odds / odds.sum(1, keepdims=True)
    return shares
