"""Events, retained state and commands on an MQTT broker. Only `flush` and `close` wait for it."""

import logging
import socket
import sys
import threading
from collections.abc import Callable
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from edge.capture.frame import Frame
from edge.errors import EdgeError
from edge.events import Presence, encode
from edge.pipeline import Result
from edge.urls import Url

log = logging.getLogger(__name__)

PORTS = {"mqtt": 1883, "mqtts": 8883}
KEEPALIVE_S = 15
MAX_RETRY_S = 2
MAX_WAITING = 10_000
MAX_COMMAND_BYTES = 1000
FLEETING = ("events", "result", "positions")  # the topics that are not retained
FLUSH_S, FAREWELL_S = 5.0, 2.0


class MqttOutput:
    """Messages wait in an outbox, and go to paho a batch at a time once it is connected.

    Left to itself, paho would send a backlog after newer messages: events out of order, and stale
    presence over fresh.
    """

    def __init__(self, url: Url, node: str) -> None:
        self._url, self._prefix = url, f"edgeid/{node}/"
        self._changed = threading.Condition()  # guards what follows; never held in a call to paho
        self._outbox: list[tuple[str, bytes]] = []
        self._unacknowledged = 0
        self._connected = self._overflowed = False
        self._availability, self._presence = b"online", Presence()
        self._state = {"presence": encode(self._presence)}  # the retained topics' latest payloads
        self._commands: dict[str, Callable[[str], None]] = {}
        self._fault: str | None = None
        # With one id for a node, a broker sends the will of a dead connection before the new one
        # says that it is online.
        client = self._client = Client(CallbackAPIVersion.VERSION2, f"edgeid-{node}")
        if url.user:
            client.username_pw_set(url.user, url.password)
        if url.scheme == "mqtts":
            client.tls_set()
        client.will_set(self._prefix + "availability", "offline", qos=1, retain=True)
        client.reconnect_delay_set(1, MAX_RETRY_S)
        client.on_socket_open, client.on_connect_fail = _send_at_once, self._on_connect_fail
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_publish, client.on_message = self._on_publish, self._on_message
        client.connect_async(url.host, url.port or PORTS[url.scheme], KEEPALIVE_S)
        client.loop_start()
        threading.Thread(target=self._send, name="mqtt", daemon=True).start()

    def write(self, frame: Frame | None, result: Result) -> None:
        if not result.events and result.presence == self._presence:
            return
        with self._changed:
            for event in result.events:
                self._post("events", encode(event))
            if result.presence != self._presence:
                self._presence = result.presence
                self.retain("presence", self._presence)

    def retain(self, topic: str, message: object) -> None:
        with self._changed:
            self._state[topic] = encode(message)
            if self._connected:
                (self._post if topic == "presence" else self._supersede)(topic, self._state[topic])

    def stream(self, topic: str, payload: bytes) -> None:
        """Not retained. It is dropped if the broker is away, or gives way to a newer one."""
        with self._changed:
            if self._connected:
                self._supersede(topic, payload)

    def obey(self, name: str, command: Callable[[str], None]) -> None:
        """Pass on what comes to set/NAME. The command refuses it by raising ValueError."""
        self._commands[f"{self._prefix}set/{name}"] = command
        self._client.subscribe(f"{self._prefix}set/{name}", qos=1)  # or else, on connecting

    def flush(self) -> None:
        """Wait until the broker has taken every event, or fail."""
        if not self._wait_until_sent(FLUSH_S) or self._overflowed:
            raise EdgeError(
                f"broker {self._url} has not taken the events: {self._fault or 'it is too slow'}"
            )

    def close(self) -> None:
        with self._changed:
            self._availability = b"offline"
            self._post("availability", self._availability)
        # A clean goodbye cancels the will, so it is only said once `offline` has arrived.
        if self._connected and self._wait_until_sent(FAREWELL_S):
            self._client.disconnect()
            self._client.loop_stop()
        elif lost := sum(topic == "events" for topic, _ in self._outbox):
            log.warning("broker %s: %d events were not delivered", self._url, lost)

    def _post(self, topic: str, payload: bytes) -> None:
        if len(self._outbox) < MAX_WAITING:
            self._outbox.append((topic, payload))
            self._changed.notify_all()
        elif not self._overflowed:
            self._overflowed = True
            log.error("broker %s: %d messages wait, so newer ones are lost", self._url, MAX_WAITING)

    def _supersede(self, topic: str, payload: bytes) -> None:
        self._outbox = [message for message in self._outbox if message[0] != topic]
        self._post(topic, payload)

    def _ready(self) -> bool:
        return self._connected and not self._unacknowledged

    def _wait_until_sent(self, timeout_s: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self._ready() and not self._outbox, timeout_s)

    def _send(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._ready() and self._outbox)
                batch, self._outbox = self._outbox, []
                self._unacknowledged = len(batch)
            for topic, payload in batch:
                self._client.publish(self._prefix + topic, payload, 1, retain=topic not in FLEETING)

    def _on_connect(self, client: Client, data: Any, flags: Any, code: ReasonCode, _: Any) -> None:
        if code.is_failure:
            self._report(f"refused: {code}")
            return
        log.info("broker %s: connected", self._url)
        for topic in list(self._commands):
            client.subscribe(topic, qos=1)
        with self._changed:
            self._connected, self._fault = True, None
            self._outbox = [
                ("availability", self._availability),
                *(message for message in self._outbox if message[0] == "events"),
                *self._state.items(),
            ]
            self._changed.notify_all()

    def _on_message(self, client: Client, data: Any, message: MQTTMessage) -> None:
        result = {"command": message.topic.rpartition("/")[2], "ok": True}
        try:
            if message.retain:
                raise ValueError("a retained command is never obeyed")
            if len(message.payload) > MAX_COMMAND_BYTES:
                raise ValueError(f"a command is at most {MAX_COMMAND_BYTES} bytes")
            self._commands[message.topic](message.payload.decode())
        except ValueError as error:
            result |= {"ok": False, "error": str(error)}
        with self._changed:
            if len(self._outbox) < MAX_WAITING // 10:  # a flood must leave room for events
                self._post("result", encode(result))

    def _on_publish(self, *_: Any) -> None:
        with self._changed:
            self._unacknowledged -= 1
            self._changed.notify_all()

    def _on_connect_fail(self, *_: Any) -> None:
        error = sys.exc_info()[1]  # paho calls this from its `except`
        self._report(getattr(error, "strerror", None) or str(error))

    def _on_disconnect(
        self, client: Client, data: Any, flags: Any, code: ReasonCode, _: Any
    ) -> None:
        with self._changed:
            self._connected = False
        if code.is_failure:
            self._report(self._fault or "the connection was lost")

    def _report(self, fault: str) -> None:
        if fault != self._fault:
            log.warning("broker %s: %s; trying again until it works", self._url, fault)
        self._fault = fault


def _send_at_once(client: Client, data: Any, connection: Any) -> None:
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
