"""A source that does not wait for its reader: only the newest frame is kept."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator

from edge.capture.frame import Frame

IDLE_S = 0.2
Frames = Callable[[threading.Event], Iterable[Frame | None]]


class LiveSource:
    """Yields None for each moment without a frame, so that the reader keeps its own duties."""

    def __init__(self, frames: Frames, fps: float, address: str = "") -> None:
        """`frames` opens the camera, and is called again after each pause."""
        self.fps, self.address = fps, address
        self.stirred_at = time.monotonic()  # when the capture thread last showed life
        self._frames = frames
        self._changed = threading.Condition()
        self._interrupt = threading.Event()
        self._newest: Frame | None = None
        self.paused = self._closed = self._ended = False
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._capture, name="capture", daemon=True)

    def __iter__(self) -> Iterator[Frame | None]:
        self._thread.start()
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._newest or self._ended, IDLE_S)
                frame, self._newest = self._newest, None
                if frame is None and self._ended:
                    break
            yield frame
        if self._error:
            raise self._error

    def pause(self, paused: bool) -> None:
        """While it is paused, the camera is closed."""
        with self._changed:
            self.paused, self.stirred_at = paused, time.monotonic()
            if paused:
                self._interrupt.set()
                self._newest = None
            self._changed.notify_all()

    def close(self) -> None:
        self._closed = True
        self.pause(True)
        if self._thread.is_alive():
            self._thread.join(0.5)  # a camera that hangs must not delay the exit

    def _capture(self) -> None:
        try:
            while self._resumed() and not self._ran_out():
                pass
        except Exception as error:
            self._error = error
        with self._changed:
            self._ended = True
            self._changed.notify_all()

    def _resumed(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or not self.paused)
            self._interrupt.clear()
            return not self._closed

    def _ran_out(self) -> bool:
        for frame in self._frames(self._interrupt):
            with self._changed:
                if self._interrupt.is_set():
                    break
                self._newest, self.stirred_at = frame or self._newest, time.monotonic()
                self._changed.notify_all()
        return not self._interrupt.is_set()


class Replay:
    """A file's frames, each at its own time. Those that fall in a pause are never shown."""

    def __init__(self, frames: Iterable[Frame]) -> None:
        self._frames = iter(frames)
        self._started: float | None = None

    def __call__(self, stop: threading.Event) -> Iterator[Frame]:
        resumed = time.monotonic()
        self._started = self._started or resumed
        for frame in self._frames:
            if stop.wait(self._started + frame.time_s - time.monotonic()):
                return
            if self._started + frame.time_s >= resumed:
                frame.captured_at = time.time()
                yield frame
