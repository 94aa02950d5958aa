"""Real daemons on one broker, each behind a relay that can be cut."""

import socket
import threading
from contextlib import ExitStack, suppress

import msgspec

from edge.recognize.gallery import Gallery
from tests.commands import daemon, edgeid, told


class Relay:
    def __init__(self, port):
        self._server, self._port, self._ends = socket.create_server(("127.0.0.1", 0)), port, []
        self.url, self.open = f"mqtt://127.0.0.1:{self._server.getsockname()[1]}", True
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self.open = False
        while self._ends:
            with suppress(OSError), self._ends.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.cut()
        self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()

    def _accept(self):
        with suppress(OSError):
            while near := self._server.accept()[0]:
                far = socket.socket()
                if not self.open or far.connect_ex(("127.0.0.1", self._port)):
                    near.close()
                    far.close()
                    continue
                self._ends += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source, target):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)


class Peer:
    def __init__(self, name, folder, broker, **settings):
        self.name, self.relay, self._stack = name, Relay(broker.port), ExitStack()
        self.gallery, self.events = Gallery(folder / name), folder / f"{name}.jsonl"
        self._file = folder / f"{name}.toml"
        own = {"node": name, "state_dir": name, "mqtt": self.relay.url, "events": self.events.name}
        self._file.write_bytes(msgspec.toml.encode(own | settings))

    def do(self, *command, status=0):
        done = edgeid(*command, "--config", self._file)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    def told(self, *command):
        return told(*command, "--config", self._file)

    def start(self):
        self._stack.enter_context(daemon("--config", self._file))

    def kill(self):
        self._stack.close()

    def close(self):
        self.kill()
        self.relay.close()

    def holds(self):
        return {each.person.name: each.views for each in self.gallery.people()}
