"""One node to a name. A newcomer asks on the name's topic, and the holder answers."""

import secrets
import threading
import time

import msgspec
from msgspec import Struct

from edge.errors import InputError
from edge.mqtt.link import Session

WAIT_S = 0.5


class _Word(Struct):
    instance: str
    age_s: float
    holds: bool


class Claim:
    def __init__(self, topic: str, node: str) -> None:
        self.topic, self._node = topic, node
        self.held = False  # has it ever been?
        self._instance, self._born = secrets.token_hex(8), time.monotonic()
        self._holding = self._challenged = False
        self._beaten = threading.Event()

    def make(self, session: Session) -> None:
        """Raises InputError if the name is another's."""
        self._holding = False
        self._beaten.clear()
        session.subscribe([self.topic])
        self._say(session)
        session.settle()
        deadline = time.monotonic() + WAIT_S
        while not self._beaten.wait(WAIT_S / 10):
            self.defend(session)
            if time.monotonic() > deadline:
                self._holding = self.held = True
                return
        raise InputError(
            f"another node called {self._node} is on this broker; give this one its own name, "
            "with --node NAME or `node` in edgeid.toml"
        )

    def defend(self, session: Session) -> None:
        if self._challenged:
            self._challenged = False
            self._say(session)

    def hear(self, payload: bytes) -> None:
        """Between two that ask at once, as after the broker's restart, the older wins."""
        try:
            word = msgspec.json.decode(payload, type=_Word)
        except (msgspec.DecodeError, RecursionError):
            return
        if word.instance == self._instance:
            return
        if not self._holding and (word.holds or word.age_s > time.monotonic() - self._born):
            self._beaten.set()
        elif not word.holds:
            self._challenged = True

    def _say(self, session: Session) -> None:
        word = _Word(self._instance, time.monotonic() - self._born, self._holding)
        session.publish(self.topic, msgspec.json.encode(word))
