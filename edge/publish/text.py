"""Events as JSON Lines, and tracks as MOTChallenge rows."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from edge.capture.frame import Frame
from edge.errors import InputError
from edge.events import encode
from edge.pipeline import Result
from edge.publish.output import Writer

BACKLOG = 10_000
Lines = Callable[[Frame | None, Result], bytes]


def event_lines(frame: Frame | None, result: Result) -> bytes:
    return b"".join([encode(event) + b"\n" for event in result.events])


def track_rows(part: Literal["face", "body"], frame: Frame | None, result: Result) -> bytes:
    if frame is None:
        return b""
    return b"".join(
        b"%d,%d,%.1f,%.1f,%.1f,%.1f,1,-1,-1,-1\n"
        % (frame.index + 1, sighting.track, box.x + 1, box.y + 1, box.w, box.h)
        for sighting in result.sightings
        if (box := getattr(sighting, part))
    )


class TextOutput:
    """A file, or standard output for -. Unless it is `buffered`, each line is out at once."""

    def __init__(
        self,
        target: str,
        lines: Lines,
        *,
        live: bool,
        append: bool = False,
        buffered: bool = False,
    ) -> None:
        place = sys.stdout.fileno() if target == "-" else Path(target)
        try:
            self._file = open(place, "ab" if append else "wb", closefd=target != "-")  # noqa: SIM115
        except OSError as error:
            raise InputError(f"{target}: cannot write: {error.strerror}") from error
        self._lines = lines
        label = "standard output" if target == "-" else target
        write = self._file.write if buffered else self._flush
        self._writer = Writer(label, write, BACKLOG if live else None)

    def write(self, frame: Frame | None, result: Result) -> None:
        if data := self._lines(frame, result):
            self._writer.put(data)

    def close(self) -> None:
        self._writer.close(self._file.close)

    def _flush(self, data: bytes) -> None:
        self._file.write(data)
        self._file.flush()
