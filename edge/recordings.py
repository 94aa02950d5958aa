"""The pictures of a video file, as FFmpeg decodes them, on the file's own clock."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import av

from edge.errors import InputError

DEFAULT_FPS = 25.0
RUN, RUN_PX = 15, 1_500_000
# Before version 19, PyAV refuses a video whose tags are not UTF-8 unless it is told otherwise.
ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}


class Recording:
    """Damage does not stop the reading: it is raised after the last frame that could be read."""

    def __init__(self, path: Path) -> None:
        self._path = path
        if not path.exists():
            raise InputError(f"{path}: no such file")
        try:
            self._container = av.open(f"file:{path}", **ANY_TAGS)
        except av.FFmpegError as error:
            raise InputError(f"{path}: cannot be read as a video: {error.strerror}") from error
        if not self._container.streams.video or self._container.format.name == "tty":
            self.close()
            raise InputError(f"{path}: holds no video")
        self._stream = self._container.streams.video[0]
        self._stream.codec_context.thread_count = 1
        self.fps = float(self._stream.average_rate or self._stream.guessed_rate or DEFAULT_FPS)
        self.duration_s = (self._container.duration or 0) / av.time_base
        self._damaged = False

    def timed(self) -> Iterator[tuple[av.VideoFrame, float]]:
        index, time_s, last_stamp = 0, 0.0, None
        for picture in self._in_runs():
            stamp = picture.time
            if index:  # joined recordings start their stamps again, and raw streams have none
                gap = 0.0 if stamp is None or last_stamp is None else stamp - last_stamp
                time_s += gap if gap > 0 else 1 / self.fps
            yield picture, time_s
            index, last_stamp = index + 1, stamp
        if not index:
            raise InputError(f"{self._path}: no frame could be decoded")
        if self._damaged:
            raise InputError(f"{self._path}: damaged or cut short; {index} frames could be read")

    def close(self) -> None:
        self._container.close()

    def _in_runs(self) -> Iterator[av.VideoFrame]:
        """Several in a row keep the decoder in the processor's cache, and then the reader."""
        pictures = self._pictures()
        yield from islice(pictures, 1)
        for first in pictures:
            yield from [first, *islice(pictures, min(RUN_PX // (first.width * first.height), RUN))]

    def _pictures(self) -> Iterator[av.VideoFrame]:
        begun = False  # a recording may well start between two key frames
        cut_short = False
        try:
            for packet in self._container.demux(self._stream):
                cut_short = packet.is_corrupt if packet.size else cut_short
                try:
                    pictures = self._stream.decode(packet)
                except av.FFmpegError:
                    self._damaged |= begun
                    continue
                begun |= bool(pictures)
                yield from pictures
            self._damaged |= cut_short
        except av.FFmpegError:
            self._damaged = True
