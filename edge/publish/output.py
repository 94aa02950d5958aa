"""What every output does, and the queue that keeps a slow one from stalling a camera."""

import queue
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Generic, Protocol, TypeVar

import av

from edge import faults
from edge.capture.frame import Frame
from edge.errors import EdgeError
from edge.pipeline import Result

CLOSE_TIMEOUT_S, MENDED_S = 3.0, 30.0
Item = TypeVar("Item")


class Output(Protocol):
    def write(self, frame: Frame | None, result: Result) -> None:
        """A result has no frame when it tells that the frames have stopped."""


class Writer(Generic[Item]):
    """Passes items to `write`: at once, or, given a backlog, on its own thread.

    On a thread, what finds the backlog full or fails is dropped, and each kind of fault is reported
    once. A lossless one waits instead, and raises the fault.
    """

    def __init__(
        self,
        label: str,
        write: Callable[[Item], object],
        backlog: int | None,
        *,
        lossless: bool = False,
    ) -> None:
        self._label, self._write, self._backlog, self._lossless = label, write, backlog, lossless
        self._queue: queue.Queue[Item | None] = queue.Queue((backlog or 0) * lossless)
        self._faults: set[str] = set()
        self._faulted_at = 0.0
        self._thread = threading.Thread(target=self._drain, name=label, daemon=True)
        if backlog:
            self._thread.start()

    def put(self, item: Item) -> None:
        if not self._backlog:
            self._checked(partial(self._write, item))
        elif self._lossless and self._faults:
            raise EdgeError(*self._faults)
        elif self._lossless or self._queue.qsize() < self._backlog:
            self._queue.put(item)
        else:
            self._report(f"{self._label}: too slow, so some of it is dropped")

    def close(self, finish: Callable[[], object]) -> None:
        if self._backlog:
            self._queue.put(None)
            self._thread.join(None if self._lossless else CLOSE_TIMEOUT_S)
            if self._thread.is_alive():
                self._report(f"{self._label}: stalled, so its end is missing")
                return
        if self._lossless and self._faults:
            raise EdgeError(*self._faults)
        faults.clear(self._label)
        self._checked(finish)

    def _drain(self) -> None:
        while (item := self._queue.get()) is not None:
            try:
                if not (self._lossless and self._faults):
                    self._checked(partial(self._write, item))
                if (
                    self._faults
                    and not self._lossless
                    and time.monotonic() - self._faulted_at > MENDED_S
                ):
                    self._faults.clear()
                    faults.clear(self._label, f"{self._label}: working again")
            except EdgeError as error:
                self._report(str(error))

    def _checked(self, action: Callable[[], object]) -> None:
        try:
            action()
        except (OSError, av.FFmpegError) as error:
            raise EdgeError(f"{self._label}: cannot write: {error.strerror}") from error

    def _report(self, fault: str) -> None:
        if fault not in self._faults and not self._lossless:
            faults.report(self._label, fault)
        self._faulted_at = time.monotonic()
        self._faults.add(fault)
