"""Pictures turned into frames: upright, and at the analysis size."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from edge.arrays import Image
from edge.capture.frame import Frame
from edge.geometry import fitted, resized

# Pixel formats whose first plane is already the grey picture.
_PLANAR = {"yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p", "nv12", "gray"}
_ROTATIONS = (cv2.ROTATE_90_CLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_COUNTERCLOCKWISE)
Size = tuple[int, int]


class Picture(NamedTuple):
    """As a camera gives it. The grey picture may be a smaller stream's, which has colour too."""

    grey: Image
    size: Size
    make_full: Callable[[], Image]
    make_small: Callable[[], Image] | None = None
    quarter_turns: int = 0  # clockwise, to be upright


@dataclass
class Optics:
    """Its fields may change between frames."""

    limit: Size
    rotate: int = 0  # degrees clockwise
    mirror: bool = False  # left for right, once upright

    def frame(self, picture: Picture, index: int, time_s: float, unix_s: float) -> Frame:
        grey, size, make_full, make_small, turns = picture
        turns = (turns + self.rotate // 90) % 4
        small = resized(grey, fitted(*size, self.limit[::-1] if turns % 2 else self.limit))
        small = small.copy() if small is grey else small  # never the decoder's own memory
        if turns or self.mirror:
            upright = partial(_upright, turns, self.mirror)
            small, size = upright(small.view), size[::-1] if turns % 2 else size
            make_full, make_small = (
                partial(upright, make_full),
                make_small and partial(upright, make_small),
            )
        return Frame(index, time_s, unix_s, small, size, make_full, make_small)


def _upright(quarter_turns: int, mirror: bool, make: Callable[[], Image]) -> Image:
    image = cv2.rotate(make(), _ROTATIONS[quarter_turns - 1]) if quarter_turns else make()
    return cv2.flip(image, 1) if mirror else image


class Unpacker:
    """Of the pictures that FFmpeg decodes from one stream."""

    def __init__(self) -> None:
        self._to_grey, self._to_colour = VideoReformatter(), VideoReformatter()
        self._quarter_turns: int | None = None
        self._lock = threading.Lock()

    def __call__(self, decoded: av.VideoFrame) -> Picture:
        if self._quarter_turns is None:
            self._quarter_turns = -round(decoded.rotation / 90) % 4
        planar = decoded
        if decoded.format.name not in _PLANAR:
            planar = self._to_grey.reformat(decoded, format="gray", threads=1)
        plane: Any = planar.planes[0]
        size = plane.width, plane.height
        grey = np.ndarray(size[::-1], "u1", plane, 0, (plane.line_size, 1))
        return Picture(grey, size, partial(self._colour, decoded), None, self._quarter_turns)

    def _colour(self, decoded: av.VideoFrame) -> Image:
        with self._lock:  # the console asks from its own thread
            return self._to_colour.reformat(decoded, format="bgr24", threads=1).to_ndarray()


def from_i420(planes: Image, width: int) -> Image:
    """BT.601 video levels. The rows may be padded beyond `width`."""
    return np.ascontiguousarray(cv2.cvtColor(planes, cv2.COLOR_YUV2BGR_I420)[:, :width])
