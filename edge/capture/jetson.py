"""A Jetson's CSI camera, through nvarguscamerasrc in a child process, since Argus can hang."""

import fcntl
import os
import select
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from edge.capture.decoding import Picture, Size, from_i420
from edge.errors import CameraError

CAPTURE_PX = (1640, 1232)  # the smallest mode in which an IMX219 sees its whole field
FIRST_TIMEOUT_S, TIMEOUT_S = 10.0, 3.0
PIPE_BYTES = 1 << 20


def attached() -> bool:
    """Tegra's video input names its devices so."""
    names = Path("/sys/class/video4linux").glob("*/name")
    return any(name.read_text().startswith("vi-output") for name in names)


def pictures(number: int, size: Size | None, fps: int | None) -> Iterator[Picture]:
    sensor = size or CAPTURE_PX
    width, height = sensor[0] & ~7, sensor[1] & ~1  # GStreamer pads the rows of other widths
    reading, writing = os.pipe()  # not standard output, on which Argus prints
    stages = (
        f"nvarguscamerasrc sensor-id={number}",
        f"video/x-raw(memory:NVMM),width={sensor[0]},height={sensor[1]},framerate={fps or 30}/1",
        "nvvidconv",
        f"video/x-raw,format=I420,width={width},height={height}",
        f"fdsink fd={writing} sync=false",
    )
    with os.fdopen(reading, "rb", buffering=0) as pipe:
        child = _start(["gst-launch-1.0", "-q", *" ! ".join(stages).split()], writing)
        try:
            timeout_s = FIRST_TIMEOUT_S
            while True:
                planes = np.empty((height * 3 // 2, width), "u1")
                rest = planes.data.cast("B")
                while rest:
                    if not select.select([pipe], [], [], timeout_s)[0]:
                        raise CameraError("timed out; try `sudo systemctl restart nvargus-daemon`")
                    if not (count := pipe.readinto(rest)):
                        raise CameraError(
                            "nvarguscamerasrc ended; check the cable and capture_size"
                        )
                    rest, timeout_s = rest[count:], TIMEOUT_S
                yield Picture(planes[:height], (width, height), partial(from_i420, planes, width))
        finally:
            child.terminate()
            with suppress(subprocess.TimeoutExpired):
                child.wait(0.3)
            child.kill()
            child.wait()


def _start(command: list[str], writing: int) -> subprocess.Popen[bytes]:
    try:
        with suppress(OSError):  # a frame then takes 3 reads, and not 47
            fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
        quiet = subprocess.DEVNULL
        return subprocess.Popen(
            command, stdin=quiet, stdout=quiet, stderr=quiet, pass_fds=[writing]
        )
    except OSError as error:
        raise CameraError(f"{command[0]}: {error.strerror}; install gstreamer1.0-tools") from error
    finally:
        os.close(writing)
