"""Faces too small for the analysis picture, sought in crops of the full-size one."""

from collections.abc import Iterator

import cv2
import numpy as np

from edge.arrays import Image
from edge.capture.frame import Frame
from edge.detect.faces import Face, FaceDetector
from edge.detect.motion import CELL_PX
from edge.geometry import Warp

# A crop is scanned at half size, which leaves 6 px between the eyes of a face that can be named.
SHRINK, WINDOW_PX = 2, 160
LEAST_ZOOM = 2.2  # under it, the analysis picture shows as much
WINDOWS_A_SCAN, MOST_BLOBS = 2, 16
LARGEST_PX = 20  # in the analysis picture, which shows larger faces well


class FarSearch:
    """A head is at the top of whatever moves. With more tops than windows, they take turns."""

    def __init__(self, detector: FaceDetector) -> None:
        self._detector, self._turn = detector, 0

    def find(self, frame: Frame, changed: Image) -> list[Face]:
        """`changed` marks the motion gate's cells. The faces are in analysis pixels."""
        if frame.zoom < LEAST_ZOOM:
            return []
        cell_px = CELL_PX * frame.zoom
        tops = list(_tops(changed, max(round(0.75 * SHRINK * WINDOW_PX / cell_px), 1)))
        faces = []
        for _ in range(min(len(tops), WINDOWS_A_SCAN)):
            self._turn += 1
            centre = tops[self._turn % len(tops)] * cell_px + 0.1j * SHRINK * WINDOW_PX
            warp = Warp.centred(centre, SHRINK, WINDOW_PX)
            back = Warp(warp.step / frame.zoom, warp.origin / frame.zoom)
            crop = warp.cut(frame.full, WINDOW_PX)
            found = self._detector.scan(crop, self._detector.card.start_score)
            faces += [face.warped(back) for face in found]
        return [face for face in faces if face.box.size < LARGEST_PX]


def _tops(changed: Image, stride: int) -> Iterator[complex]:
    """The highest changed cell of each blob, in each strip of `stride` cells across it."""
    joined = cv2.dilate(changed, np.ones((3, 3), "u1"))
    _, labels, blobs, _ = cv2.connectedComponentsWithStats(joined)
    for label in 1 + np.argsort(-blobs[1:, cv2.CC_STAT_AREA])[:MOST_BLOBS]:
        left, _, width, _, _ = blobs[label].tolist()
        strips = -(-width // stride)
        for columns in np.array_split(np.arange(left, left + width), strips):
            top = (labels[:, columns] == label).any(1).argmax() + 1
            yield complex(columns.mean() + 0.5, top)
