"""The framed picture: cut, encoded and sent on a thread of its own."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Protocol

import av
import cv2
import numpy as np

from edge.arrays import Image
from edge.capture.frame import Frame
from edge.errors import EdgeError, InputError
from edge.geometry import Box, resized
from edge.pipeline import Result
from edge.publish.output import Writer
from edge.publish.video import VideoWriter
from edge.urls import Url

log = logging.getLogger(__name__)

BACKLOG, RETRY_S = 2, 2.0
Size = tuple[int, int]


class Sink(Protocol):
    def write(self, image: Image, time_s: float) -> None: ...

    def close(self) -> None: ...


class VirtualCamera:
    def __init__(self, size: Size, fps: float) -> None:
        try:
            from pyvirtualcam import Camera, PixelFormat
        except ImportError as error:
            raise InputError("virtualcam: install it with `pip install pyvirtualcam`") from error
        try:
            self._camera = Camera(*size, fps, fmt=PixelFormat.BGR)
        except RuntimeError as error:
            raise InputError(f"virtualcam: {error}") from error

    def write(self, image: Image, time_s: float) -> None:
        self._camera.send(image)

    def close(self) -> None:
        self._camera.close()


class FramedVideo:
    def __init__(self, target: str, size: Size | None, fps: float, *, live: bool) -> None:
        """With no size, it is the first frame's, and a stream is opened only then."""
        self._label, self._size = target, size
        self._open: Callable[[Size], Sink]
        if target == "virtualcam":
            self._open = partial(VirtualCamera, fps=fps)
        elif "://" in target:
            url = Url.parse(target, "framed", ("rtsp", "rtsps"))
            self._label, self._open = str(url), partial(VideoWriter.streaming, url, fps)
        else:
            self._open = partial(self._next_file, Path(target), fps)
        self._files = 0
        self._is_file = target != "virtualcam" and "://" not in target
        self._sink = self._open(size or (0, 0)) if size or self._is_file else None
        self._retry_at = 0.0
        # A stream is live whatever its source, so a slow one loses frames and stalls nothing.
        self._lossless = self._is_file and not live
        self._writer = Writer(self._label, self._send, BACKLOG, lossless=self._lossless)

    def write(self, frame: Frame | None, result: Result) -> None:
        if not (frame and result.window):
            return
        if not self._size:
            self._size = frame.full_size[0] + 1 & ~1, frame.full_size[1] + 1 & ~1
            self._sink = self._sink or self._open(self._size)
        self._writer.put((frame.full, frame.time_s, result.window))

    def close(self) -> None:
        self._writer.close(lambda: self._sink.close() if self._sink else None)

    def _next_file(self, path: Path, fps: float, size: Size) -> Sink:
        """A file that has failed is kept, and the video goes on in a new one."""
        self._files += 1
        name = path.with_stem(f"{path.stem}-{time.strftime('%Y%m%d-%H%M%S')}")
        return VideoWriter.to_file(path if self._files == 1 else name, fps, "superfast")

    def _send(self, item: tuple[Image, float, Box]) -> None:
        image, time_s, window = item
        assert self._size
        if not self._sink and time.monotonic() < self._retry_at:
            return
        try:
            if not self._sink:
                self._sink = self._open(self._size)
                log.info("%s: open again", self._label)
            self._sink.write(cropped(image, window, self._size), time_s)
        except (EdgeError, OSError, RuntimeError, av.FFmpegError) as error:
            sink, self._sink, self._retry_at = self._sink, None, time.monotonic() + RETRY_S
            with suppress(OSError, av.FFmpegError):
                if sink:
                    sink.close()
            if isinstance(error, RuntimeError):
                raise EdgeError(f"{self._label}: {error}") from error
            raise


def cropped(image: Image, window: Box, size: Size) -> Image:
    """The window, to a fraction of a pixel."""
    x, y, w, h = window
    while w > 1.7 * size[0]:  # warpAffine samples without averaging
        image = resized(
            image[: len(image) & ~1, : image.shape[1] & ~1], (image.shape[1] // 2, len(image) // 2)
        )
        x, y, w, h = x / 2, y / 2, w / 2, h / 2
    across, down = w / size[0], h / size[1]
    place = np.array([[across, 0, x + (across - 1) / 2], [0, down, y + (down - 1) / 2]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, place, size, None, flags, cv2.BORDER_REPLICATE)
