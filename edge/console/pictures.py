"""The camera's pictures as JPEG. Each is encoded only if asked for, and only once."""

import threading
import time
from typing import Literal

import numpy as np

from edge.capture.frame import Frame
from edge.geometry import Box, fitted
from edge.node.board import Board
from edge.pipeline import Result
from edge.publish.framed import cropped
from edge.publish.stills import jpeg

Kind = Literal["live", "framed"]
LIVE_PX, FRAMED_PX = (800, 800), (1280, 1280)
BLANK = np.full((240, 320, 3), 32, "u1")


class Pictures:
    def __init__(self, board: Board) -> None:
        self._board, self._lock = board, threading.Lock()
        self._latest: dict[Kind, tuple[Frame | None, bytes]] = {}

    def of(self, kind: Kind, frame: Frame | None, result: Result) -> bytes:
        self._board.viewed_at = time.monotonic()
        if frame is None or self._board.privacy:
            return jpeg(BLANK, LIVE_PX)
        with self._lock:
            shown, data = self._latest.get(kind, (None, b""))
            if shown is not frame:
                data = jpeg(frame.full, LIVE_PX) if kind == "live" else self._framed(frame, result)
                self._latest[kind] = frame, data
            return data

    def drop(self) -> None:
        self._latest = {}

    def _framed(self, frame: Frame, result: Result) -> bytes:
        size = self._board.config.framed_px or fitted(*frame.full_size, FRAMED_PX)
        return jpeg(cropped(frame.full, result.window or Box(0, 0, *frame.full_size), size), size)
