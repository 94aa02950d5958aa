"""Histograms of oriented gradients, for the correlation filters and the vocabulary."""

import math

import numpy as np
from numba import njit

from edge.arrays import Array, Image

ORIENTATIONS = 8
FLOOR_LEVELS = 6.0  # gradients that are weaker than this, all around, are noise
CEILING = 0.9
_COS = np.cos(np.arange(ORIENTATIONS) * math.tau / ORIENTATIONS).astype("f4")
_SIN = np.sin(np.arange(ORIENTATIONS) * math.tau / ORIENTATIONS).astype("f4")


@njit("f4[:, :, ::1](u1[:, ::1], i8)", cache=True, fastmath=True)
def histograms(grey: Image, cell: int) -> Array:
    """A plane for each orientation, scaled by the energy of each cell's neighbourhood."""
    height, width = grey.shape
    rows, columns = height // cell, width // cell
    planes = np.zeros((ORIENTATIONS, rows, columns), np.float32)
    energy = np.zeros((rows + 2, columns + 2), np.float32)
    across, down = np.zeros(width, np.float32), np.zeros(width, np.float32)
    sums = np.zeros((ORIENTATIONS + 1, width), np.float32)
    for row in range(rows):
        sums[:] = 0
        for y in range(row * cell, row * cell + cell):
            here, above, below = grey[y], grey[max(y - 1, 0)], grey[min(y + 1, height - 1)]
            for x in range(width - 2):
                across[x + 1] = np.float32(here[x + 2]) - np.float32(here[x])
            for x in range(width):
                down[x] = np.float32(below[x]) - np.float32(above[x])
            for k in range(ORIENTATIONS):
                for x in range(width):
                    length = np.sqrt(across[x] * across[x] + down[x] * down[x])
                    along = across[x] * _COS[k] + down[x] * _SIN[k] - np.float32(0.6) * length
                    sums[k, x] += max(along, np.float32(0))
        for k in range(ORIENTATIONS):
            for column in range(columns):
                total = np.float32(0)
                for x in range(cell):
                    total += sums[k, column * cell + x]
                planes[k, row, column] = total
                energy[row + 1, column + 1] += total * total
    floor = np.float32((0.4 * FLOOR_LEVELS * cell * cell) ** 2)
    gain = np.empty(columns, np.float32)
    for row in range(rows):
        for column in range(columns):
            total = np.float32(0)
            for y in range(3):
                for x in range(3):
                    total += energy[row + y, column + x]
            gain[column] = 1 / np.sqrt(total / np.float32(9) + floor)
        for k in range(ORIENTATIONS):
            for column in range(columns):
                planes[k, row, column] = min(planes[k, row, column] * gain[column], CEILING)
    return planes
