"""From a detector's outputs, a row for each cell of its grids, to a row for each face."""

import math
from functools import lru_cache

import numpy as np
from numba import njit

from edge.arrays import Array

SAME_FACE_IOU = 0.3
VOTER_SHARE = 0.7  # of the least score: weaker cells have no say in a face's place


@lru_cache(maxsize=16)
def grid_cells(height: int, width: int, strides: tuple[int, ...]) -> Array:
    """Each output row's x, y and stride, in pixels."""
    grids = [np.mgrid[:height:stride, :width:stride, stride : stride + 1] for stride in strides]
    return np.concatenate([grid[[1, 0, 2]].reshape(3, -1).T for grid in grids]).astype("f8")


@njit("f8[:, ::1](f4[::1], f4[:, ::1], f4[:, ::1], f8[:, :], f8)", cache=True)
def decode(scores: Array, boxes: Array, points: Array, cells: Array, min_score: float) -> Array:
    """Rows of box, ten coordinates and score. Cells that see one face vote on its place."""
    rows, count = np.empty((len(scores), 15)), 0
    for cell in range(len(scores)):
        if scores[cell] >= VOTER_SHARE * min_score:
            row, stride, count = rows[count], cells[cell, 2], count + 1
            for axis in range(2):
                row[2 + axis] = math.exp(boxes[cell, 2 + axis]) * stride
                row[axis] = cells[cell, axis] + boxes[cell, axis] * stride - row[2 + axis] / 2
            for k in range(10):
                row[4 + k] = cells[cell, k % 2] + points[cell, k] * stride
            row[14] = scores[cell]
    faces, found = np.zeros((count, 15)), 0
    while found < count:
        best = rows[0]
        for row in rows[:count]:
            best = row if row[14] > best[14] else best
        if best[14] <= min_score:
            break
        face, votes, found = faces[found], 0.0, found + 1
        face[14] = best[14]
        for row in rows[:count]:
            w = min(best[0] + best[2], row[0] + row[2]) - max(best[0], row[0])
            h = min(best[1] + best[3], row[1] + row[3]) - max(best[1], row[1])
            shared = max(w, 0.0) * max(h, 0.0)
            iou = shared / (best[2] * best[3] + row[2] * row[3] - shared)
            if iou > SAME_FACE_IOU:
                vote, row[14] = (row[14] * iou) ** 4, 0
                votes += vote
                for k in range(14):
                    face[k] += vote * row[k]
        for k in range(14):
            face[k] /= votes
    return faces[:found]
