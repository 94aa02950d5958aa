"""Work that other threads need done between two frames."""

import queue
from collections.abc import Callable
from concurrent import futures
from typing import Any, TypeVar

from edge.errors import EdgeError

TIMEOUT_S = 20.0
Answer = TypeVar("Answer")


class Errands:
    def __init__(self) -> None:
        self._queue: queue.SimpleQueue[tuple[Callable[[], Any], futures.Future[Any]]]
        self._queue = queue.SimpleQueue()

    def ask(self, job: Callable[[], Answer]) -> Answer:
        future: futures.Future[Answer] = futures.Future()
        self._queue.put((job, future))
        try:
            return future.result(TIMEOUT_S)
        except futures.TimeoutError:
            future.cancel()
            raise EdgeError("the daemon is too busy to answer") from None

    def run(self) -> None:
        while not self._queue.empty():
            job, future = self._queue.get()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)
