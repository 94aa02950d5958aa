"""The daemon's end of its socket: one line of JSON in, one answer out. Only its owner may enter."""

import secrets
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from edge import faults, private
from edge.errors import EdgeError
from edge.status import SOCKETS, TIMEOUT_S, Answer, address, call

MAX_REQUEST_BYTES = 1 << 16
Call = Callable[[str, dict[str, Any]], object]


class Doorway:
    def __init__(self, state_dir: Path, answer: Call) -> None:
        self._answer, self._path = answer, state_dir / SOCKETS.replace("*", secrets.token_hex(4))
        self._server = socket.socket(socket.AF_UNIX)
        try:
            self._listen()
        except OSError as error:
            faults.report(
                "socket", f"{state_dir}: {error.strerror}, so `edgeid status` will not work"
            )
        else:
            threading.Thread(target=self._serve, name="socket", daemon=True).start()

    def close(self) -> None:
        with suppress(OSError):
            self._path.unlink()
            self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()

    def _listen(self) -> None:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for other in self._path.parent.glob(SOCKETS):
            with suppress(EdgeError):
                if call(other, "status", {}) is None:
                    other.unlink(missing_ok=True)
        with address(self._path) as place:
            self._server.bind(place)
        self._path.chmod(0o600)
        private.adopt(self._path)
        self._server.listen()

    def _serve(self) -> None:
        while self._server.fileno() >= 0:
            with suppress(OSError):
                client = self._server.accept()[0]
                threading.Thread(target=self._attend, args=[client], daemon=True).start()

    def _attend(self, client: socket.socket) -> None:
        client.settimeout(TIMEOUT_S)
        with suppress(OSError, msgspec.DecodeError), client, client.makefile("rb") as stream:
            line = stream.readline(MAX_REQUEST_BYTES)
            request = msgspec.json.decode(line, type=tuple[str, dict[str, Any]])
            try:
                answer = Answer(self._answer(*request))
            except EdgeError as error:
                answer = Answer(None, str(error), error.exit_status)
            client.sendall(msgspec.json.encode(answer))
