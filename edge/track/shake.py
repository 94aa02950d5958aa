"""How the background has moved between two pictures, which is how the camera has."""

import cv2
import numpy as np

from edge.arrays import Image
from edge.geometry import Box, Warp

CORNERS, LEAST_CORNERS = 40, 6
LEAST_SHARE = 0.4  # of the corners, which have to agree
HEAD_SIZES, BODY_SIZES = 2.0, 3.2  # widths that may move with the face, in face sizes
FIT_PX = 1.0


def background_warp(before: Image, now: Image, centre: complex, size: float) -> Warp | None:
    """From the corners beside a face and its body. None if too few are found or agree."""
    height, width = before.shape
    mask = np.ones_like(before)
    head = Box.around(centre, HEAD_SIZES * size, HEAD_SIZES * size)
    body = Box(
        centre.real - BODY_SIZES * size / 2, centre.imag + size / 2, BODY_SIZES * size, height
    )
    for part in (head, body):
        x, y, w, h = map(round, part.clipped(width, height))
        mask[y : y + h, x : x + w] = 0
    corners = cv2.goodFeaturesToTrack(before, CORNERS, 0.01, width / 20, mask=mask)
    if corners is None or len(corners) < LEAST_CORNERS:
        return None
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, now, corners, corners.copy(), winSize=(13, 13)
    )
    kept = found.ravel() > 0
    if kept.sum() < LEAST_CORNERS:
        return None
    matrix, agree = cv2.estimateAffinePartial2D(
        corners[kept], moved[kept], ransacReprojThreshold=FIT_PX, maxIters=200
    )
    if matrix is None or agree.sum() < max(LEAST_CORNERS, LEAST_SHARE * kept.sum()):
        return None
    return Warp(complex(*matrix[:, 0]), complex(*matrix[:, 2]))
