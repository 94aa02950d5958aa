"""The main model of Bozorgtabar and Goecke: incremental multilinear PCA of the HSV patch."""

import cv2
import numpy as np

from edge.arrays import Array, Image
from edge.geometry import Box

PATCH_PX, RANKS = 16, (5, 5, 2)  # the axes that are kept of the rows, the columns and the channels
KEPT = 0.93  # of the past, at each update
INSIDE_FREE = 0.6  # the share of a change within the subspace that is not held against it
CONTRAST_FLOOR = 0.03
_MODES = ("ayxc,azxc->yz", "ayxc,ayzc->xz", "ayxc,ayxd->cd")


def tensors(image: Image, centres: Array, box: Box) -> Array:
    """A patch of the box's size at each centre. Hue is an angle, so it and saturation become a
    point of the colour disc. Value is standardised, against changes of light."""
    steps = (np.arange(2 * PATCH_PX) + 0.5) / (2 * PATCH_PX) - 0.5
    grid = centres[:, None, None] + steps * box.w + 1j * steps[:, None] * box.h - (0.5 + 0.5j)
    places = grid.astype("c8").view("f4").reshape(-1, 2 * PATCH_PX, 2)
    fine = cv2.remap(image, places, None, cv2.INTER_NEAREST, None, cv2.BORDER_REPLICATE)
    hsv = cv2.cvtColor(cv2.resize(fine, None, fx=0.5, fy=0.5), cv2.COLOR_BGR2HSV_FULL)
    hue, saturation, value = hsv.reshape(-1, PATCH_PX, PATCH_PX, 3).transpose(
        3, 0, 1, 2
    ) / np.float32(256)
    chroma = 6 * saturation * value
    value = value - value.mean((1, 2), keepdims=True)
    value /= np.sqrt((value * value).mean((1, 2), keepdims=True)) + CONTRAST_FLOOR
    return np.stack([chroma * np.cos(2 * np.pi * hue), chroma * np.sin(2 * np.pi * hue), value], -1)


class Subspace:
    def __init__(self, tensor: Array) -> None:
        self._mean, self._weight = tensor[0].copy(), 1.0
        self._scatters = [1e-6 * np.eye(side) for side in self._mean.shape]
        self._axes: list[Array] = []
        self.usual = 0.0  # the residual that the target itself has had

    def learn(self, tensor: Array) -> None:
        self._weight = KEPT * self._weight + 1
        change = tensor - self._mean
        self.usual += (float((change * change).mean()) - self.usual) / (self._weight - KEPT * 0.99)
        self._mean += change[0] / self._weight
        for scatter, mode in zip(self._scatters, _MODES, strict=True):
            scatter *= KEPT
            scatter += np.einsum(mode, change, change)
        self._axes = []

    def residuals(self, tensors: Array) -> Array:
        """The mean square of what the subspace does not explain, and a share of what it does."""
        if not self._axes:
            pairs = zip(self._scatters, RANKS, strict=True)
            self._axes = [np.linalg.eigh(each)[1][:, -rank:].astype("f4") for each, rank in pairs]
        rows, columns, channels = self._axes
        change = tensors - self._mean
        core = rows.T @ (change @ channels).transpose(0, 3, 1, 2) @ columns
        energy = (change * change).sum((1, 2, 3)) - INSIDE_FREE * (core * core).sum((1, 2, 3))
        residuals: Array = energy / self._mean.size
        return residuals
