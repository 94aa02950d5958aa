"""A composed scene: heads from portraits (see CREDITS.md) on drawn bodies, in a drawn room."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Array, Image
from edge.demo.bodies import Outfit, draw_body, draw_hair
from edge.geometry import Warp
from edge.publish.video import VideoWriter

# In each portrait the face is in the middle, with a fifth of the side between the eyes.
COLLINS, HOPPER = (Path(__file__).with_name(name) for name in ("collins.jpg", "hopper.jpg"))
EYES_IN_SIDES = 0.2
NAME = "Eileen Collins"
SIZE, FPS = (320, 240), 15


class Walk(NamedTuple):
    portrait: Path | None  # None for a body seen from behind
    start_s: float
    stop_s: float
    origin: complex  # in fractions of the frame
    goal: complex
    eye_distance_px: tuple[float, float] = (12, 12)  # at the origin and the goal
    sway: float = 1.0
    outfit: Outfit | None = None  # None for a head alone

    def head(self, time_s: float, size: tuple[int, int]) -> tuple[complex, float]:
        """Where it is in a picture, and the distance between its eyes."""
        elapsed_s = time_s - self.start_s
        progress = elapsed_s / (self.stop_s - self.start_s)
        eyes_px = float(np.interp(progress, (0, 1), self.eye_distance_px))
        place = self.origin + (self.goal - self.origin) * progress
        bob = 0.15j * eyes_px * self.sway * math.sin(9 * elapsed_s)
        return complex(place.real * size[0], place.imag * size[1]) + bob, eyes_px


BLUE, GREY = ((150, 95, 45), (70, 50, 40)), ((70, 70, 75), (50, 50, 55))
WALKS = (
    Walk(COLLINS, 0.5, 4.0, 0.12 + 0.25j, 0.42 + 0.25j, (12, 14), outfit=BLUE),
    Walk(None, 4.0, 7.0, 0.42 + 0.25j, 0.15 + 0.25j, (14, 8), outfit=BLUE),
    Walk(HOPPER, 3.0, 8.5, 0.9 + 0.25j, 0.7 + 0.25j, (12, 15), outfit=GREY),
)
DOOR = "door=0.28,0,0.28,1"
DURATION_S = 10.5


def film(
    path: Path,
    walks: Sequence[Walk],
    duration_s: float,
    size: tuple[int, int] = SIZE,
    fps: float = FPS,
) -> None:
    with closing(VideoWriter.to_file(path, fps)) as video:
        for index, image in enumerate(pictures(walks, duration_s, size, fps)):
            video.write(image, index / fps)


def pictures(
    walks: Sequence[Walk], duration_s: float, size: tuple[int, int], fps: float
) -> Iterator[Image]:
    """Later walks pass in front of earlier ones."""
    room, rng = cv2.resize(_room(), size, interpolation=cv2.INTER_AREA), np.random.default_rng(0)
    for index in range(round(duration_s * fps)):
        image = room.astype("f4")
        for walk in walks:
            if walk.start_s <= index / fps < walk.stop_s:
                _draw(image, walk, index / fps)
        noise = 2 * rng.standard_normal((*image.shape[:2], 1), dtype="f4")
        yield np.clip(image + noise, 0, 255).astype("u1")


def _draw(image: Image, walk: Walk, time_s: float) -> None:
    centre, eyes_px = walk.head(time_s, (image.shape[1], image.shape[0]))
    phase = 4.5 * (time_s - walk.start_s)
    if walk.outfit:
        drawn = image.astype("u1")  # OpenCV smooths edges only in bytes
        draw_body(drawn, centre, eyes_px, walk.outfit, walk.sway * phase)
        if not walk.portrait:
            draw_hair(drawn, centre, eyes_px)
        image[:] = drawn
    if walk.portrait:
        _draw_head(image, walk.portrait, centre, eyes_px, 0.06 * walk.sway * math.sin(phase))


def _draw_head(image: Image, path: Path, centre: complex, eyes_px: float, lean: float) -> None:
    portrait, mask = _head(path)
    zoom = len(portrait) * EYES_IN_SIDES / eyes_px
    side = round(len(portrait) / zoom) + 2
    left, top = int(centre.real - side / 2), int(centre.imag - side / 2)
    step = zoom * np.exp(1j * lean)
    warp = Warp(step, len(portrait) * (0.5 + 0.5j) - step * (centre - complex(left, top)))
    region = image[max(top, 0) : max(top + side, 0), max(left, 0) : max(left + side, 0)]
    inside = np.s_[max(-top, 0) :, max(-left, 0) :]
    rows, columns = region.shape[:2]
    head, cover = (warp.cut(part, side)[inside][:rows, :columns] for part in (portrait, mask))
    region += (head - region) * cover[..., None]


@cache
def _head(path: Path) -> tuple[Image, Array]:
    portrait = np.asarray(cv2.imread(str(path)))
    axis = np.linspace(-1, 1, len(portrait), dtype="f4")
    return portrait, np.clip((1 - np.hypot(axis / 0.72, axis[:, None] / 0.97)) / 0.12, 0, 1)


def _room() -> Image:
    room = np.empty((480, 640, 3), "u1")
    room[:] = np.linspace((205, 215, 220), (165, 178, 188), 480)[:, None]
    for box, colour in (
        ((0, 380, 640, 100), (85, 115, 150)),  # floor
        ((0, 368, 640, 12), (235, 238, 240)),
        ((30, 80, 130, 300), (235, 238, 240)),  # door
        ((40, 90, 110, 290), (70, 95, 125)),
        ((134, 232, 8, 22), (150, 200, 215)),
        ((400, 60, 190, 150), (240, 240, 240)),  # window
        ((408, 68, 83, 134), (235, 205, 160)),
        ((499, 68, 83, 134), (235, 205, 160)),
        ((250, 320, 190, 72), (95, 90, 70)),  # sideboard
    ):
        cv2.rectangle(room, box, colour, cv2.FILLED)
    return room
