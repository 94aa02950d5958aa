"""A video file, every frame of it."""

import time
from collections.abc import Iterator
from pathlib import Path

from edge.capture.decoding import Optics, Size, Unpacker
from edge.capture.frame import Frame
from edge.recordings import Recording


class VideoFile(Recording):
    def __init__(self, path: Path, optics: Optics | Size) -> None:
        super().__init__(path)
        self._optics = optics if isinstance(optics, Optics) else Optics(optics)

    def __iter__(self) -> Iterator[Frame]:
        started, unpack = time.time(), Unpacker()
        for index, (picture, time_s) in enumerate(self.timed()):
            yield self._optics.frame(unpack(picture), index, time_s, started + time_s)
