"""From a detector's outputs, a row for each cell of its grids, to a row for each thing found."""

from functools import lru_cache

import cv2
import numpy as np

from edge.arrays import Array, Image
from edge.nets.cards import DetectorCard, PersonCard
from edge.nets.network import Network

VOTER_SHARE = 0.7  # of the least score: weaker cells have no say in a box's place


@lru_cache(maxsize=16)
def grid_cells(height: int, width: int, strides: tuple[int, ...]) -> Array:
    """Each output row's x and y, five times over, and its stride, in pixels."""
    grids = [np.mgrid[:height:stride, :width:stride, stride : stride + 1] for stride in strides]
    return np.concatenate([grid[[1, 0] * 5 + [2]].reshape(11, -1).T for grid in grids]).astype("f8")


def detect(
    network: Network,
    card: DetectorCard | PersonCard,
    image: Image,
    min_score: float,
    same_iou: float,
) -> list[Array]:
    """Rows of box, any landmarks' coordinates, and score. Cells that see one thing, by boxes that
    overlap by `same_iou`, vote on its place."""
    below, right = (-side % card.input_multiple_px for side in image.shape[:2])
    if below or right:
        image = cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_CONSTANT)
    out = network(image)
    scores = out["scores"].ravel()
    (chosen,) = (scores >= VOTER_SHARE * min_score).nonzero()
    if not len(chosen):
        return []
    scores, boxes = scores[chosen], out["boxes"][chosen]
    cells = grid_cells(image.shape[0], image.shape[1], card.strides)[chosen]
    strides = cells[:, 10:]
    sizes = np.exp(boxes[:, 2:]) * strides
    corners = cells[:, :2] + boxes[:, :2] * strides - sizes / 2
    landmarks = [cells[:, :10] + out["points"][chosen] * strides] if "points" in out else []
    rows = np.concatenate([corners, sizes, *landmarks, strides], axis=1)
    ends, areas, found = corners + sizes, sizes[:, 0] * sizes[:, 1], []
    while scores[best := scores.argmax()] > min_score:
        sides = np.maximum(np.minimum(ends, ends[best]) - np.maximum(corners, corners[best]), 0)
        shared = sides[:, 0] * sides[:, 1]
        iou = shared / (areas + areas[best] - shared)
        voters = iou > same_iou
        votes = (scores * iou * voters) ** 4
        found.append(votes @ rows / votes.sum())
        found[-1][-1] = scores[best]
        scores[voters] = scores[best] = 0
    return found
