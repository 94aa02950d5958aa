"""Aligned pictures of a face: the embedder's chip, and the roomier view that the gallery keeps."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Array, Image
from edge.geometry import Warp

# Where the landmarks lie in a chip of side 1. At 32 px, the eyes are 12 px apart.
TEMPLATE = np.array(
    [0.3156 + 0.4616j, 0.6826 + 0.4616j, 0.5003 + 0.6405j, 0.3495 + 0.8247j, 0.6534 + 0.8247j]
)
VIEW_MARGIN = 0.25  # of the chip's side, all round
MAX_CHIP_IN_VIEW_PX = 128  # 47 px between the eyes
DISTANT_CHIP_PX = 32
MIN_CHIP_SPAN_PX = 21  # 8 px between the eyes of a frontal face
MAX_TURN = 1.5  # a view turned further is neither enrolled nor matched
STANDARD_MEAN, STANDARD_SPREAD = 128, 44


class View(NamedTuple):
    """A picture with a face's five landmarks in it."""

    image: Image
    points: Array

    def chip(self, side: int) -> Image:
        return Warp.fit(TEMPLATE * side, self.points).cut(self.image, side, cv2.INTER_CUBIC)

    def cropped(self, chip_px: int | None = None) -> "View":
        """Only the face and a margin, upright; by default at its own resolution, within a limit."""
        chip_px = chip_px or min(round(self.chip_span_px), MAX_CHIP_IN_VIEW_PX)
        margin = round(chip_px * VIEW_MARGIN)
        warp = Warp.fit(TEMPLATE * chip_px + complex(margin, margin), self.points)
        image = warp.cut(self.image, chip_px + 2 * margin, cv2.INTER_CUBIC)
        return View(image, warp.inward(self.points))

    def distant(self) -> "View":
        """As it would look with 12 px between the eyes."""
        zoom = min(1.0, DISTANT_CHIP_PX / self.chip_span_px)
        image = cv2.resize(self.image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        return View(image, self.points * zoom)

    def grey(self) -> "View":
        grey = cv2.cvtColor(self.image, cv2.COLOR_BGR2GRAY)
        return View(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR), self.points)

    @property
    def chip_span_px(self) -> float:
        """The chip's side in this picture's pixels. Unlike the eyes' distance, turning keeps it."""
        return abs(Warp.fit(TEMPLATE, self.points).step)

    @property
    def turn(self) -> float:
        """The nose's offset from the midline: 0 if frontal, ±1 if it is under an eye."""
        left_eye, right_eye, nose, left_lip, right_lip = self.points.tolist()
        across = right_eye - left_eye + right_lip - left_lip
        offset = nose - (left_eye + right_eye + left_lip + right_lip) / 4
        return float((4 * offset / across).real) if across else 9.0


def face_of(chip: Image) -> Image:
    """The part of a chip that has no hair or surroundings."""
    side = len(chip)
    return chip[side // 4 : side - side // 16, side // 5 : side - side // 5]


def standardised(chip: Image) -> Image:
    """The chip with its face at one brightness and contrast."""
    face = face_of(chip)
    mean, spread = (float(value[0, 0]) for value in cv2.meanStdDev(face.reshape(len(face), -1)))
    gain = STANDARD_SPREAD / (spread + 2)
    return cv2.addWeighted(chip, gain, chip, 0, STANDARD_MEAN - gain * mean)
