"""The cells that see one thing vote on its place.

This runs as it stands for enrolment, which is quicker and smaller without numba. Video gets it
compiled, from `compiled.py`.
"""

import math

import numpy as np

from edge.arrays import Array

VOTER_SHARE = 0.7  # of the least score: weaker cells have no say


def elect(
    scores: Array, boxes: Array, points: Array, cells: Array, min_score: float, same_iou: float
) -> Array:
    """Rows of box, any landmarks' coordinates, and score, best first. Two cells see one thing if
    their boxes overlap by `same_iou`. `cells` holds each one's x, y and stride."""
    chosen = np.nonzero(scores >= VOTER_SHARE * min_score)[0]
    width = 5 + points.shape[1]
    rows, found, count = np.empty((len(chosen), width)), np.zeros((len(chosen), width)), 0
    for i, cell in enumerate(chosen):
        stride = cells[cell, 2]
        for axis in range(2):
            rows[i, 2 + axis] = side = math.exp(boxes[cell, 2 + axis]) * stride
            rows[i, axis] = cells[cell, axis] + boxes[cell, axis] * stride - side / 2
        for k in range(points.shape[1]):
            rows[i, 4 + k] = cells[cell, k % 2] + points[cell, k] * stride
        rows[i, -1] = scores[cell]
    while len(rows):
        best = rows[:, -1].argmax()
        (x, y, w, h), score = rows[best, :4], rows[best, -1]
        if not score > min_score:
            break
        rows[best, -1], total = 0.0, score**4
        for k in range(width):
            found[count, k] = total * rows[best, k]
        for row in rows:
            across = min(x + w, row[0] + row[2]) - max(x, row[0])
            shared = max(across, 0) * max(min(y + h, row[1] + row[3]) - max(y, row[1]), 0)
            union = w * h + row[2] * row[3] - shared
            if row[-1] and shared > same_iou * union:
                vote, row[-1] = (row[-1] * shared / union) ** 4, 0
                total += vote
                for k in range(width):
                    found[count, k] += vote * row[k]
        for k in range(width):
            found[count, k] /= total
        found[count, -1], count = score, count + 1
    return found[:count]
