"""Commands from the broker: limited in size and rate, and run on a thread of their own."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from edge.errors import EdgeError
from edge.mqtt.link import Received

MAX_BYTES, MAX_A_SECOND = 1000, 20

Obey = Callable[[str, str], dict[str, Any]]


class Commands:
    def __init__(self, obey: Obey, answer: Callable[[dict[str, Any]], None]) -> None:
        self._obey, self._answer = obey, answer
        self._times = deque([float("-inf")], maxlen=MAX_A_SECOND)
        self._complained_at = float("-inf")
        self._queue: queue.SimpleQueue[tuple[str, bytes] | None] = queue.SimpleQueue()
        threading.Thread(target=self._work, name="commands", daemon=True).start()

    def take(self, message: Received) -> None:
        name, now = message.topic.rpartition("/")[2][:40], time.monotonic()
        hurried = len(self._times) == MAX_A_SECOND and now - self._times[0] < 1
        if hurried or self._queue.qsize() >= MAX_A_SECOND:
            if now - self._complained_at >= 1:
                self._complained_at = now
                self._refuse(name, f"too many commands: the limit is {MAX_A_SECOND} a second")
            return
        self._times.append(now)
        if message.retain:
            self._refuse(name, "a retained command is never obeyed")
        elif len(message.payload) > MAX_BYTES:
            self._refuse(name, f"a command is at most {MAX_BYTES} bytes")
        else:
            self._queue.put((name, message.payload))

    def close(self) -> None:
        self._queue.put(None)

    def _work(self) -> None:
        while command := self._queue.get():
            name, payload = command
            try:
                self._answer({"command": name, "ok": True} | self._obey(name, payload.decode()))
            except (EdgeError, ValueError) as error:
                self._refuse(name, str(error))

    def _refuse(self, name: str, error: str) -> None:
        self._answer({"command": name, "ok": False, "error": error})
