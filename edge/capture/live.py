"""A source that does not wait for its reader: only the newest frame is kept."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator

from edge.capture.frame import Frame

IDLE_S = 0.2


class LiveSource:
    """Yields None for each moment without a frame, so that the reader keeps its own duties."""

    def __init__(self, frames: Callable[[threading.Event], Iterable[Frame]], fps: float) -> None:
        self.fps = fps
        self._frames = frames
        self._stop = threading.Event()
        self._arrival = threading.Condition()
        self._newest: Frame | None = None
        self._ended = False
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._capture, name="capture", daemon=True)

    def __iter__(self) -> Iterator[Frame | None]:
        self._thread.start()
        while True:
            with self._arrival:
                self._arrival.wait_for(lambda: self._newest or self._ended, IDLE_S)
                frame, self._newest = self._newest, None
                if frame is None and self._ended:
                    break
            yield frame
        if self._error:
            raise self._error

    def close(self) -> None:
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join(0.5)  # a camera that hangs must not delay the exit

    def _capture(self) -> None:
        try:
            for frame in self._frames(self._stop):
                if self._stop.is_set():
                    break
                with self._arrival:
                    self._newest = frame
                    self._arrival.notify()
        except Exception as error:
            self._error = error
        with self._arrival:
            self._ended = True
            self._arrival.notify()


def paced(frames: Iterable[Frame], stop: threading.Event) -> Iterator[Frame]:
    """A file's frames, each at its own time."""
    started = time.monotonic()
    for frame in frames:
        if stop.wait(started + frame.time_s - time.monotonic()):
            return
        yield frame
