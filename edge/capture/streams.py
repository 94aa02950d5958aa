"""Webcams and network cameras, through FFmpeg."""

import sys
from collections.abc import Iterator

import av

from edge.capture.decoding import Picture, Size, Unpacker
from edge.errors import CameraError
from edge.recordings import ANY_TAGS
from edge.urls import Url

OPEN_TIMEOUT_S, READ_TIMEOUT_S = 10.0, 3.0
WEBCAM_PX = (640, 480)


def network_pictures(url: Url) -> Iterator[Picture]:
    # Without a short probe, FFmpeg gathers seconds of stale frames before the first one.
    options = {"rtsp_transport": "tcp", "analyzeduration": "500000", "fpsprobesize": "0"}
    return _pictures(url.with_secrets(), None, options)


def webcam_pictures(device: str, size: Size | None, fps: int | None) -> Iterator[Picture]:
    options = {"video_size": "{}x{}".format(*size or WEBCAM_PX)}
    if sys.platform == "darwin":
        address = device.removeprefix("/dev/video") + ":none"
        return _pictures(address, "avfoundation", options | {"framerate": str(fps or 30)})
    return _pictures(device, "v4l2", options | ({"framerate": str(fps)} if fps else {}))


def _pictures(address: str, format: str | None, options: dict[str, str]) -> Iterator[Picture]:
    unpack, timeouts = Unpacker(), (OPEN_TIMEOUT_S, READ_TIMEOUT_S)
    try:
        with av.open(
            address, format=format, container_options=options, timeout=timeouts, **ANY_TAGS
        ) as container:
            for stream in container.streams.video[:1]:
                stream.codec_context.thread_count = 1  # each further one delays it by a frame
                for packet in container.demux(stream):
                    try:
                        yield from map(unpack, stream.decode(packet))
                    except av.InvalidDataError:
                        continue  # lost packets: the next key frame mends the picture
    except av.ExitError:
        raise CameraError("timed out") from None
    except av.FFmpegError as error:
        raise CameraError(error.strerror) from None  # the whole error would quote the password
