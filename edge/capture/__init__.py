"""Video files, webcams and network cameras behind one interface."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Protocol

from edge.capture.cameras import camera_frames, find_camera
from edge.capture.files import DEFAULT_FPS, VideoFile
from edge.capture.frame import Frame
from edge.capture.live import LiveSource, paced


class Source(Protocol):
    fps: float  # nominal: each frame carries its true time

    def __iter__(self) -> Iterator[Frame | None]:
        """The frames. A live source yields None while it has none."""

    def close(self) -> None: ...


def open_source(
    source: str, size: tuple[int, int], capture_size: tuple[int, int] | None, *, realtime: bool
) -> Source:
    if camera := find_camera(source, capture_size):
        return LiveSource(partial(camera_frames, camera, size), DEFAULT_FPS)
    file = VideoFile(Path(source), size)
    return LiveSource(partial(paced, file), file.fps) if realtime else file
