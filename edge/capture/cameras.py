"""Webcams and network cameras, opened again for as long as it takes."""

import logging
import re
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import av

from edge.capture.decoding import ANY_TAGS, FrameMaker
from edge.capture.frame import Frame
from edge.errors import InputError
from edge.urls import Url

log = logging.getLogger(__name__)

OPEN_TIMEOUT_S, READ_TIMEOUT_S, RETRY_S = 10.0, 3.0, 2.0
NETWORK_SCHEMES = ("rtsp", "rtsps", "http", "https")


@dataclass(frozen=True)
class Camera:
    label: str
    address: str = field(repr=False)
    format: str | None
    options: dict[str, str]


def find_camera(source: str, capture_size: tuple[int, int] | None) -> Camera | None:
    """The camera that `--source` names, or None if it names a file."""
    if "://" in source:
        url = Url.parse(source, "source", NETWORK_SCHEMES)
        # Without a short probe, FFmpeg gathers seconds of stale frames before the first one.
        options = {"rtsp_transport": "tcp", "analyzeduration": "500000", "fpsprobesize": "0"}
        return Camera(str(url), url.with_secrets(), None, options)
    if re.fullmatch(r"(picamera|jetson)(:\d+)?", source):
        raise InputError(f"source {source}: this version reads webcams, streams and files only")
    options = {"video_size": "{}x{}".format(*capture_size or (640, 480))}
    if webcam := re.fullmatch(r"webcam(?::(\d+))?", source):
        number = webcam[1] or "0"
        if sys.platform == "darwin":
            return Camera(source, f"{number}:none", "avfoundation", options | {"framerate": "30"})
        source = f"/dev/video{number}"
    if re.match(r"/dev/(video\d+$|v4l/)", str(Path(source).resolve())):
        return Camera(source, source, "v4l2", options)
    return None


def camera_frames(camera: Camera, size: tuple[int, int], stop: threading.Event) -> Iterator[Frame]:
    index, last_fault = 0, None
    while not stop.is_set():
        make, fault = FrameMaker(size), "the stream ended"
        try:
            with av.open(
                camera.address,
                format=camera.format,
                container_options=camera.options,
                timeout=(OPEN_TIMEOUT_S, READ_TIMEOUT_S),
                **ANY_TAGS,
            ) as container:
                for picture in _pictures(container):
                    if last_fault or not index:
                        log.info("camera %s: %dx%d", camera.label, picture.width, picture.height)
                    yield make(picture, index, time.monotonic(), time.time())
                    index, last_fault = index + 1, None
        except av.ExitError:
            fault = "timed out"
        except av.FFmpegError as error:
            fault = str(error.strerror)  # the whole error would quote the password
        if fault != last_fault:
            log.warning("camera %s: %s; trying again until it works", camera.label, fault)
        last_fault = fault
        stop.wait(RETRY_S)


def _pictures(container: av.container.InputContainer) -> Iterator[av.VideoFrame]:
    for stream in container.streams.video[:1]:
        stream.codec_context.thread_count = 1  # each further thread delays the picture by a frame
        for packet in container.demux(stream):
            try:
                yield from stream.decode(packet)
            except av.InvalidDataError:
                continue  # lost packets: the next key frame mends the picture
