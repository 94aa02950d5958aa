"""What changes from frame to frame: the framing window, and where people are."""

import math
from typing import TYPE_CHECKING

from edge.capture.frame import Frame
from edge.events import encode, timestamp
from edge.framing.framer import Framer
from edge.framing.modes import Mode
from edge.geometry import Box
from edge.pipeline import Result

if TYPE_CHECKING:
    from edge.mqtt.broker import Broker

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
            "face": each.face and fractions(each.face, frame),
            "body": each.body and fractions(each.body, frame),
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
    def __init__(self, framer: Framer, broker: "Broker", *, streaming: bool) -> None:
        self._framer, self._broker = framer, broker
        self._positions = Positions() if streaming else None
        self._mode: Mode | None = None
        self._window: Box | None = None
        self._shown = [0.0, 0.0, 1.0, 1.0]
        self._told_s = -math.inf

    def write(self, frame: Frame | None, result: Result) -> None:
        if self._positions and (line := self._positions.line(frame, result)):
            self._broker.send("positions", line.rstrip(), supersede=True)
        moved = result.window != self._window
        if frame and result.window and moved and abs(frame.time_s - self._told_s) >= WINDOW_GAP_S:
            self._window, self._told_s = result.window, frame.time_s
            self._shown = fractions(result.window, frame)
        elif self._framer.mode is self._mode:
            return
        self._mode = self._framer.mode
        framing = encode({"mode": str(self._mode), "window": self._shown})
        self._broker.retain({self._broker.prefix + "framing": framing})


def fractions(box: Box, frame: Frame) -> list[float]:
    width, height = frame.full_size
    return [round(value, 4) for value in box.scaled(1 / width, 1 / height)]
