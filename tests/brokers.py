"""Real MQTT brokers on loopback, and a client that listens to them."""

import json
import os
import subprocess
import threading
from contextlib import closing

from paho.mqtt.client import CallbackAPIVersion, Client

from tests.commands import BIN, free_port, listening, wait_for


class Broker:
    def __init__(self, kind, folder):
        self.kind, self.port = kind, free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self._file = folder / "broker.conf"
        self._process, self._listeners = None, []

    def start(self, extra="allow_anonymous true"):
        if self.kind == "amqtt":
            listener = {"type": "tcp", "bind": f"127.0.0.1:{self.port}"}
            plugins = {
                "amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}
            }
            text = json.dumps({"listeners": {"default": listener}, "plugins": plugins})
        else:  # as root, Mosquitto would become a user who cannot read the test's files
            text = f"{'user root' * (os.geteuid() == 0)}\nlistener {self.port} 127.0.0.1\n{extra}\n"
        self._file.write_text(text)
        program = BIN / "amqtt" if self.kind == "amqtt" else "mosquitto"
        self._process = subprocess.Popen([program, "-c", self._file], stderr=subprocess.DEVNULL)
        wait_for(lambda: listening(self.port))
        return self

    def signal(self, number):
        self._process.send_signal(number)

    def stop(self):
        """Cleanly, so that it saves what it retains."""
        self._process.terminate()
        self._process.wait()
        self.close()

    def listen(self, topics="edgeid/#"):
        self._listeners.append(Listener(self.port, topics))
        return self._listeners[-1]

    def retained(self, topics="#"):
        with closing(Listener(self.port, topics)) as listener:
            listener.publish("fence", b"")
            return {m.topic: m.payload for m in listener.messages if m.retain}

    def close(self):
        while self._listeners:
            self._listeners.pop().close()
        if self._process:
            self._process.kill()
            self._process.wait()


class Listener:
    def __init__(self, port, topics):
        self.messages = []
        subscribed = threading.Event()
        client = self._client = Client(CallbackAPIVersion.VERSION2)
        client.on_connect = lambda *_: client.subscribe(topics, int(topics == "edgeid/#"))
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _, __, message: self.messages.append(message)
        client.connect("127.0.0.1", port)
        client.loop_start()
        assert subscribed.wait(30)

    def send(self, topic, payload, retain=False):
        self.publish(f"edgeid/hall/{topic}", payload, retain)

    def publish(self, topic, payload, retain=False):
        self._client.publish(topic, payload, 1, retain).wait_for_publish(30)

    def flood(self, topic, payload, count):
        for _ in range(count):
            self._client.publish(f"edgeid/hall/{topic}", payload)

    def command(self, name, payload):
        before = len(self.payloads("result"))
        self.send(f"set/{name}", payload)
        return wait_for(lambda: self.payloads("result")[before:])[0]

    def latest(self, topic):
        return (self.payloads(topic) or [None])[-1]

    def payloads(self, topic):
        texts = [m.payload.decode() for m in self.messages if m.topic == f"edgeid/hall/{topic}"]
        return [json.loads(text) if text.startswith("{") else text for text in texts]

    def close(self):
        self._client.disconnect()
        self._client.loop_stop()
