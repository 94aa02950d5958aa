"""The camera that a source names, opened again for as long as it takes."""

import itertools
import logging
import re
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from edge import faults
from edge.capture import jetson, picamera, streams
from edge.capture.decoding import Optics, Picture
from edge.capture.frame import Frame
from edge.config import Config
from edge.errors import CameraError
from edge.urls import Url

log = logging.getLogger(__name__)

RETRY_S = 2.0
NETWORK_SCHEMES = ("rtsp", "rtsps", "http", "https")


class Camera:
    def __init__(self, label: str, address: str, pictures: Callable[[], Iterator[Picture]]) -> None:
        """The address tells cameras apart, and may hold a password."""
        self.label, self.address, self.pictures = label, address, pictures
        self._indices = itertools.count()

    def frames(self, optics: Optics, stop: threading.Event) -> Iterator[Frame | None]:
        """None stands for an attempt that failed."""
        while not stop.is_set():
            fault = "the stream ended"
            try:
                for count, picture in enumerate(self.pictures()):
                    if not count:
                        faults.clear("camera")
                        log.info("camera %s: %dx%d", self.label, *picture.size)
                    yield optics.frame(picture, next(self._indices), time.monotonic(), time.time())
            except CameraError as error:
                fault = str(error)
            faults.report("camera", f"camera {self.label}: {fault}; trying again until it works")
            yield None
            stop.wait(RETRY_S)


def find_camera(config: Config) -> Camera | None:
    """None if the source is a file."""
    source, size, fps = config.source, config.capture_px, config.fps
    if "://" in source:
        url = Url.parse(source, "source", NETWORK_SCHEMES)
        return Camera(str(url), url.rest, partial(streams.network_pictures, url))
    if source == "auto":
        return Camera(
            "auto", _first_camera(config).address, lambda: _first_camera(config).pictures()
        )
    if named := re.fullmatch(r"(picamera|jetson|webcam)(?::(\d{1,4}))?", source):
        number = int(named[2] or 0)
        source = f"/dev/video{number}" if named[1] == "webcam" else f"{named[1]}:{number}"
        if named[1] == "picamera":
            return Camera(
                source, source, partial(picamera.pictures, number, size, config.analysis_px, fps)
            )
        if named[1] == "jetson":
            return Camera(source, source, partial(jetson.pictures, number, size, fps))
    if re.match(r"/dev/(video\d+$|v4l/)", device := str(Path(source).resolve())):
        return Camera(source, device, partial(streams.webcam_pictures, source, size, fps))
    return None


def _first_camera(config: Config) -> Camera:
    source = "picamera" if picamera.attached() else "jetson" if jetson.attached() else "webcam"
    camera = find_camera(replace(config, source=source))
    assert camera
    return camera
