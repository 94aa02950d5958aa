"""From a detector's outputs, a row for each cell of its grids, to a row for each face."""

from functools import lru_cache

import numpy as np

from edge.arrays import Array

SAME_FACE_IOU = 0.3
VOTER_SHARE = 0.7  # of the least score: weaker cells have no say in a face's place


@lru_cache(maxsize=16)
def grid_cells(height: int, width: int, strides: tuple[int, ...]) -> Array:
    """Each output row's x and y, five times over, and its stride, in pixels."""
    grids = [np.mgrid[:height:stride, :width:stride, stride : stride + 1] for stride in strides]
    return np.concatenate([grid[[1, 0] * 5 + [2]].reshape(11, -1).T for grid in grids]).astype("f8")


def decode(
    scores: Array, boxes: Array, points: Array, cells: Array, min_score: float
) -> list[Array]:
    """Rows of box, ten coordinates and score. Cells that see one face vote on its place."""
    (chosen,) = (scores >= VOTER_SHARE * min_score).nonzero()
    if not len(chosen):
        return []
    scores, boxes, cells = scores[chosen], boxes[chosen], cells[chosen]
    sizes = np.exp(boxes[:, 2:]) * cells[:, 10:]
    corners = cells[:, :2] + boxes[:, :2] * cells[:, 10:] - sizes / 2
    landmarks = cells[:, :10] + points[chosen] * cells[:, 10:]
    rows = np.concatenate([corners, sizes, landmarks, cells[:, 10:]], axis=1)
    ends, areas, faces = corners + sizes, sizes[:, 0] * sizes[:, 1], []
    while scores[best := scores.argmax()] > min_score:
        sides = np.maximum(np.minimum(ends, ends[best]) - np.maximum(corners, corners[best]), 0)
        shared = sides[:, 0] * sides[:, 1]
        iou = shared / (areas + areas[best] - shared)
        voters = iou > SAME_FACE_IOU
        votes = (scores * iou * voters) ** 4
        faces.append(votes @ rows / votes.sum())
        faces[-1][14] = scores[best]
        scores[voters] = scores[best] = 0
    return faces
