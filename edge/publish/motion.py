"""What changes from frame to frame: the framing window, and where people are."""

import math
from collections.abc import Callable

from edge.capture.frame import Frame
from edge.events import encode, timestamp
from edge.framing.framer import Framer
from edge.geometry import Box
from edge.pipeline import Result

WINDOW_GAP_S = 0.2


def box_line(box: Box) -> str:
    return ",".join(f"{value:.2f}" for value in box)


def crop_rows(frame: Frame | None, result: Result) -> bytes:
    return f"{box_line(result.window)}\n".encode() if frame and result.window else b""


def positions(frame: Frame, result: Result) -> dict[str, object]:
    tracks = [
        {
            "track": each.track,
            "name": each.name,
            "face": each.face and _fractions(each.face, frame),
            "body": each.body and _fractions(each.body, frame),
        }
        for each in result.sightings
        if each.reason != "has not moved"
    ]
    return {"time": timestamp(frame.captured_at), "frame": frame.index, "tracks": tracks}


class Positions:
    """A message for each frame with somebody in it, and one more when they have all gone."""

    def __init__(self) -> None:
        self._peopled = False

    def line(self, frame: Frame | None, result: Result) -> bytes:
        message = positions(frame, result) if frame else {}
        before, self._peopled = self._peopled, bool(message.get("tracks"))
        return encode(message) + b"\n" if frame and (before or self._peopled) else b""


class MotionTopics:
    def __init__(
        self,
        framer: Framer,
        retain: Callable[[str, object], None],
        stream: Callable[[str, bytes], None] | None,
    ) -> None:
        self._framer, self._retain, self._stream = framer, retain, stream
        self._positions = Positions()
        self._told: tuple[str, Box] | None = None
        self._told_s = -math.inf

    def write(self, frame: Frame | None, result: Result) -> None:
        if self._stream and (line := self._positions.line(frame, result)):
            self._stream("positions", line.rstrip())
        if frame and result.window and frame.time_s - self._told_s >= WINDOW_GAP_S:
            mode = str(self._framer.mode)
            if (mode, result.window) != self._told:
                self._told, self._told_s = (mode, result.window), frame.time_s
                self._retain("framing", {"mode": mode, "window": _fractions(result.window, frame)})

    def close(self) -> None:
        """The broker is closed by its owner."""


def _fractions(box: Box, frame: Frame) -> list[float]:
    width, height = frame.full_size
    return [round(value, 4) for value in box.scaled(1 / width, 1 / height)]
