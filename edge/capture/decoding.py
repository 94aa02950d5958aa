"""Decoded pictures turned into frames: upright, and at the analysis size."""

from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from edge.arrays import Image
from edge.capture.frame import Frame
from edge.geometry import fitted, resized

# Pixel formats whose first plane is already the grey picture.
_PLANAR = {"yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p", "nv12", "gray"}
# Before version 19, PyAV refuses a video whose tags are not UTF-8 unless it is told otherwise.
ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}


class FrameMaker:
    def __init__(self, size: tuple[int, int]) -> None:
        self._limit = size
        self._to_grey, self._to_colour = VideoReformatter(), VideoReformatter()
        self._quarter_turns: int | None = None

    def __call__(self, picture: av.VideoFrame, index: int, time_s: float, unix_s: float) -> Frame:
        if self._quarter_turns is None:
            self._quarter_turns = round(picture.rotation / 90) % 4
        planar = picture
        if picture.format.name not in _PLANAR:
            planar = self._to_grey.reformat(picture, format="gray", threads=1)
        plane: Any = planar.planes[0]
        rows = np.ndarray((plane.height, plane.width), "u1", plane, 0, (plane.line_size, 1))
        grey = self._upright(rows)
        height, width = grey.shape
        small = resized(grey, fitted(width, height, self._limit))
        small = small.copy() if small is rows else small  # never the decoder's own memory
        return Frame(index, time_s, unix_s, small, (width, height), lambda: self._colour(picture))

    def _colour(self, picture: av.VideoFrame) -> Image:
        bgr = self._to_colour.reformat(picture, format="bgr24", threads=1)
        return self._upright(bgr.to_ndarray())

    def _upright(self, image: Image) -> Image:
        return np.rot90(image, self._quarter_turns).copy() if self._quarter_turns else image
