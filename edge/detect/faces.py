"""The face detector: a scan of a whole picture, or a close look at one place in it."""

import cmath
import math
from typing import NamedTuple

import cv2

from edge.arrays import Array, Image
from edge.detect import votes
from edge.detect.heads import Elect, Heads
from edge.geometry import Box, Warp, resized
from edge.nets.cards import Pack

PYRAMID_RATIO = 3
SAME_FACE_IOU, SAME_FACE_COVER = 0.3, 0.6
MAX_ENLARGEMENT = 2.5  # beyond it, any blur begins to look like a face
MAX_GAIN = 4.0


class Face(NamedTuple):
    box: Box
    points: Array  # the eyes, the nose and the mouth's corners, the picture's left first
    score: float

    @property
    def eye_distance_px(self) -> float:
        return float(abs(self.points[1] - self.points[0]))

    @property
    def roll(self) -> float:
        """Clockwise lean in radians, from the line between the eyes' and the mouth's middles."""
        left_eye, right_eye, _, left_lip, right_lip = self.points.tolist()
        down = left_lip + right_lip - left_eye - right_eye
        across = right_eye - left_eye + right_lip - left_lip
        heading = across - 1j * down
        return math.atan2(heading.imag, heading.real)

    def warped(self, warp: Warp) -> "Face":
        """The face in the picture that its own picture was cut from. Its box stays upright."""
        if warp == (1, 0):
            return self
        zoom = abs(warp.step)
        centre = self.box.centre * warp.step + warp.origin
        box = Box.around(centre, self.box.w * zoom, self.box.h * zoom)
        return Face(box, warp.outward(self.points), self.score)


class FaceDetector:
    def __init__(self, pack: Pack, elect: Elect = votes.elect) -> None:
        self.card = pack.detector
        self._heads = Heads(pack, self.card, SAME_FACE_IOU, elect)

    def scan(self, image: Image, min_score: float, *, pyramid: bool = True) -> list[Face]:
        """Every face, best first. Those too large for the network are found in smaller copies."""
        faces = self._find(image, min_score)
        level = image
        while pyramid and min(level.shape[:2]) > self.card.largest_face_px:
            size = (level.shape[1] // PYRAMID_RATIO, level.shape[0] // PYRAMID_RATIO)
            level = resized(level, size)
            back = Warp(image.shape[1] / level.shape[1], 0)
            faces += [face.warped(back) for face in self._find(level, min_score)]
        return distinct(faces)

    def inspect(self, image: Image, box: Box, roll: float = 0.0) -> Face | None:
        """The face at `box`, seen upright and at the size where the network is most exact."""
        side = self.card.window_px
        step = cmath.rect(max(box.size / self.card.window_face_px, 1 / MAX_ENLARGEMENT), roll)
        warp = Warp.centred(box.centre, step, side)
        found = self._find(_brightened(warp.cut(image, side)), self.card.keep_score)
        faces = [face.warped(warp) for face in found]
        best = max(faces, key=lambda face: face.box.iou(box), default=None)
        return best if best and best.box.iou(box) > 0.15 else None

    def _find(self, image: Image, min_score: float) -> list[Face]:
        rows = self._heads.detect(image, min_score)
        return [
            Face(Box._make(row[:4]), rows[index, 4:14].view(complex), row[14])
            for index, row in enumerate(rows.tolist())
        ]


def distinct(faces: list[Face]) -> list[Face]:
    """The faces, best first, less those that repeat a better one."""
    if len(faces) < 2:
        return faces
    kept: list[Face] = []
    for face in sorted(faces, key=lambda face: -face.score):
        if all(face.box.cover(other.box) < SAME_FACE_COVER for other in kept):
            kept.append(face)
    return kept


def _brightened(image: Image) -> Image:
    gain = 255 / max(int(image.max()), 255 / MAX_GAIN)
    return cv2.convertScaleAbs(image, alpha=gain) if gain > 1.1 else image
