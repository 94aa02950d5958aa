"""The daemon's end of `edgeid status`. It answers from memory, and reads no request."""

import logging
import secrets
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from edge.capture.frame import Frame
from edge.errors import EdgeError
from edge.events import timestamp
from edge.pipeline import Result
from edge.recognize.reasons import ADVICE
from edge.sightings import Sighting
from edge.status import SOCKETS, TIMEOUT_S, FaceStatus, Status, address, ask

log = logging.getLogger(__name__)

UNNAMED_KEPT, UNNAMED_KEPT_S = 10, 600
POLL_S = 1.0
Seen = tuple[Sighting, float]  # and when, in Unix time


class StatusOutput:
    def __init__(self, state_dir: Path, node: str) -> None:
        self._node, self._path = node, state_dir / SOCKETS.replace("*", secrets.token_hex(4))
        self._lock = threading.Lock()
        self._framed_at: float | None = None
        self._in_view: list[Sighting] = []
        self._visitors: dict[int, Seen] = {}
        self._before: list[Seen] = []
        self._server = socket.socket(socket.AF_UNIX)
        try:
            self._listen()
        except OSError as error:
            log.warning("%s: %s, so `edgeid status` will not work", state_dir, error.strerror)
        else:
            threading.Thread(target=self._serve, name="status", daemon=True).start()

    def write(self, frame: Frame | None, result: Result) -> None:
        with self._lock:
            self._in_view = result.sightings
            if frame:
                self._framed_at = frame.captured_at
                for sighting in result.sightings:
                    # An unmoved track never raises `left`, and a back says less than a face did.
                    back = not sighting.face and sighting.track in self._visitors
                    if sighting.reason != "has not moved" and not back:
                        self._visitors[sighting.track] = sighting, frame.captured_at
            for event in result.events:
                seen = self._visitors.pop(event.track, None) if event.type == "left" else None
                if seen and not event.name:
                    self._before = [seen, *self._before[: UNNAMED_KEPT - 1]]

    def close(self) -> None:
        self._server.close()
        with suppress(OSError):
            self._path.unlink()

    def _listen(self) -> None:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for other in self._path.parent.glob(SOCKETS):
            with suppress(EdgeError):
                if ask(other) is None:
                    other.unlink(missing_ok=True)
        with address(self._path) as place:
            self._server.bind(place)
        self._path.chmod(0o600)
        self._server.settimeout(POLL_S)
        self._server.listen()

    def _serve(self) -> None:
        while self._server.fileno() >= 0:
            with suppress(OSError), self._server.accept()[0] as client:
                client.settimeout(TIMEOUT_S)
                client.sendall(msgspec.json.encode(self._status()))

    def _status(self) -> Status:
        with self._lock:
            now = time.time()
            return Status(
                self._node,
                None if self._framed_at is None else round(now - self._framed_at, 1),
                [_face(sighting, self._framed_at or now) for sighting in self._in_view],
                [_face(*seen) for seen in self._before if now - seen[1] < UNNAMED_KEPT_S],
            )


def _face(sighting: Sighting, seen_at: float) -> FaceStatus:
    track, _, _, name, _, reason, eye_distance_px, *_ = sighting
    advice = reason and ADVICE[reason]
    return FaceStatus(track, name, reason, advice, round(eye_distance_px, 1), timestamp(seen_at))
