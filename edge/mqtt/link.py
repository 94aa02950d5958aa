"""A connection to the broker, made again for as long as it takes.

Each connection has a new paho client, since an old one would send its backlog after newer messages.
"""

import logging
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from edge import faults
from edge.errors import EdgeError
from edge.mqtt.access import Access
from edge.urls import Url

log = logging.getLogger(__name__)

KEEPALIVE_S, RETRY_S = 5, 1.0
MAX_PACKET_BYTES = 16 << 20  # a broker that speaks MQTT 5 drops larger ones
IN_FLIGHT = 20
V5, V3 = MQTTProtocolVersion.MQTTv5, MQTTProtocolVersion.MQTTv311
ANSWER_S = {V5: 0.7, V3: 5.0}  # an older broker may meet MQTT 5 with silence


class Received(NamedTuple):
    topic: str
    payload: bytes
    retain: bool


Receive = Callable[[Received], None]
Will = tuple[str, bytes]
_speaks_v3: set[Url] = set()


class Session:
    """One connection. `receive` is called on paho's thread, and must be quick."""

    def __init__(
        self, access: Access, will: Will | None, receive: Receive, wake: threading.Event
    ) -> None:
        """`wake` is set when the connection is lost."""
        self.up = False
        self._receive, self._wake = receive, wake
        self._changed = threading.Condition()
        self._unanswered = 0
        self._answer: ReasonCode | None = None
        for version in (V3, V5) if access.url in _speaks_v3 else (V5, V3):
            self._connect(access, will, version)
            if self._answer is not None and str(self._answer) != "Unsupported protocol version":
                (_speaks_v3.add if version == V3 else _speaks_v3.discard)(access.url)
                break
            self.close()
        if not self.up:
            self.close()
            raise EdgeError(
                f"refused: {self._answer}" if self._answer else "it does not answer as a broker"
            )

    def publish(self, topic: str, payload: bytes, *, retain: bool = False) -> None:
        with self._changed:
            self._unanswered += 1
        self._client.publish(topic, payload, 1, retain)

    def subscribe(self, topics: Iterable[str], qos: int = 1) -> None:
        with self._changed:
            self._unanswered += 1
        self._client.subscribe([(topic, qos) for topic in topics])

    def unsubscribe(self, topics: Iterable[str]) -> None:
        self._client.unsubscribe(list(topics))

    def settle(self, timeout_s: float | None = None) -> bool:
        """Wait until the broker has answered everything. False if it has not."""
        with self._changed:
            self._changed.wait_for(lambda: not (self._unanswered and self.up), timeout_s)
            return not self._unanswered

    def close(self) -> None:
        """This cancels the will."""
        self._client.on_disconnect = self._client.on_message = None
        self._client.disconnect()
        self._client.loop_stop()

    def _connect(self, access: Access, will: Will | None, version: MQTTProtocolVersion) -> None:
        self._ended, self._answer = False, None
        client = self._client = Client(
            CallbackAPIVersion.VERSION2,
            f"edgeid-{secrets.token_hex(8)}",
            protocol=version,
            reconnect_on_failure=False,
        )
        if access.url.user:
            client.username_pw_set(access.url.user, access.password)
        if access.tls:
            client.tls_set_context(access.tls)
        if will:
            client.will_set(*will, qos=1, retain=True)
        client.max_inflight_messages_set(IN_FLIGHT)
        client.on_socket_open = _send_at_once
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_publish = client.on_subscribe = self._on_answer
        client.on_message = self._on_message
        limits = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
        limits.MaximumPacketSize = MAX_PACKET_BYTES
        try:
            client.connect(
                access.url.host,
                access.port,
                KEEPALIVE_S,
                properties=limits if version == V5 else None,
            )
        except OSError as error:
            raise EdgeError(error.strerror or str(error)) from error
        client.loop_start()
        with self._changed:
            self._changed.wait_for(
                lambda: self._answer is not None or self._ended, ANSWER_S[version]
            )

    def _on_connect(self, client: Client, data: Any, flags: Any, code: ReasonCode, _: Any) -> None:
        with self._changed:
            self._answer, self.up = code, not code.is_failure
            self._changed.notify_all()

    def _on_disconnect(self, *_: Any) -> None:
        with self._changed:
            self.up, self._ended = False, True
            self._changed.notify_all()
        self._wake.set()

    def _on_answer(self, client: Client, data: Any, id: int, code: Any, _: Any) -> None:
        if isinstance(code, ReasonCode) and code.is_failure:
            faults.report("access", f"the broker refuses messages: {code}; check its ACL")
        with self._changed:
            self._unanswered -= 1
            self._changed.notify_all()

    def _on_message(self, client: Client, data: Any, message: MQTTMessage) -> None:
        try:
            self._receive(Received(message.topic, bytes(message.payload), message.retain))
        except Exception:  # it would end paho's thread, and leave the client looking connected
            log.exception("a message from the broker could not be handled")


class Link:
    def __init__(
        self,
        subject: str,
        access: Access,
        will: Will | None,
        receive: Receive,
        serve: Callable[[Session], None],
    ) -> None:
        """`serve` runs on the link's thread, until its session is down or the link is closing."""
        self.wake, self.closing, self.tried = (
            threading.Event(),
            threading.Event(),
            threading.Event(),
        )
        self.fault: str | None = None
        self._subject, self._access, self._will = subject, access, will
        self._receive, self._serve = receive, serve
        self._thread = threading.Thread(target=self._work, name=subject, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def turn(self, session: Session, timeout_s: float) -> bool:
        """Sleep until there is something to do. False once `serve` should end."""
        if session.up and not self.closing.is_set():
            self.wake.wait(timeout_s)
            self.wake.clear()
        return session.up and not self.closing.is_set()

    def close(self, timeout_s: float) -> None:
        self.closing.set()
        self.wake.set()
        self._thread.join(0 if self.fault else timeout_s)
        faults.clear(self._subject)

    def _work(self) -> None:
        while not self.closing.is_set():
            began = time.monotonic()
            try:
                session = Session(self._access, self._will, self._receive, self.wake)
                try:
                    self.fault = None
                    self._serve(session)
                finally:
                    session.close()
                self.fault = "the connection was lost"
            except EdgeError as error:
                self.fault = str(error)
            if not self.closing.is_set():
                again = "trying again until it works"
                faults.report(
                    self._subject, f"{self._subject} {self._access.url}: {self.fault}; {again}"
                )
            self.tried.set()
            self.closing.wait(began + RETRY_S - time.monotonic())


def _send_at_once(client: Client, data: Any, connection: Any) -> None:
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
