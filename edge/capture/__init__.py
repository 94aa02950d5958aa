"""Video files and cameras behind one interface."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Protocol

from edge.capture.cameras import find_camera
from edge.capture.decoding import Optics
from edge.capture.files import VideoFile
from edge.capture.frame import Frame
from edge.capture.live import LiveSource, Replay
from edge.config import Config
from edge.recordings import DEFAULT_FPS


class Source(Protocol):
    fps: float  # nominal: each frame carries its true time

    def __iter__(self) -> Iterator[Frame | None]:
        """The frames. A live source yields None while it has none."""

    def close(self) -> None: ...


def is_live(config: Config) -> bool:
    return config.realtime or find_camera(config) is not None


def open_source(config: Config, optics: Optics) -> Source:
    if camera := find_camera(config):
        return LiveSource(partial(camera.frames, optics), config.fps or DEFAULT_FPS, camera.address)
    path = Path(config.source)
    file = VideoFile(path, optics)
    return LiveSource(Replay(file), file.fps, str(path.resolve())) if config.realtime else file
