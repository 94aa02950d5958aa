"""Asking a running daemon, over a socket in the state folder, and what it tells of itself."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from edge.errors import EdgeError, InputError

SOCKETS = "run-*.socket"  # the star stands for a random word
TIMEOUT_S = STALE_S = 3.0
COMMAND_TIMEOUT_S = 30.0
NO_DAEMON = "no daemon is watching a camera with the state folder {}"


class FaceStatus(Struct, frozen=True):
    track: int
    name: str | None
    reason: str | None
    advice: str | None
    eye_distance_px: float
    seen: str


class Health(Struct, frozen=True, kw_only=True):
    camera: str  # ok, lost or private
    fps: float
    load: float  # in cores
    temperature_c: float | None
    ease: int  # scans are this many times as far apart as usual
    stage_ms: dict[str, float]  # a frame
    faults: list[str]
    uptime_s: int
    version: str


class Status(Struct, frozen=True):
    node: str
    frame_age_s: float | None  # None until the first frame
    faces: list[FaceStatus]
    unnamed_before: list[FaceStatus]
    privacy: str | None = None
    broker: str | None = None  # "connected" or "away"; None if there is none
    console: tuple[str, int] | None = None  # its host and port
    health: Health | None = None

    @property
    def watching(self) -> bool:
        return self.frame_age_s is not None and self.frame_age_s <= STALE_S


@contextmanager
def address(path: Path) -> Iterator[str]:
    """A short way to `path`: a socket's address holds only about 100 bytes."""
    if len(bytes(path)) < 100:
        yield str(path)
        return
    with TemporaryDirectory() as folder:
        link = Path(folder, "state")
        link.symlink_to(path.parent.absolute())
        yield str(link / path.name)


class Answer(Struct):
    result: Any = None
    error: str | None = None
    exit_status: int = 0


class Daemon(NamedTuple):
    path: Path
    status: Status

    def call(self, command: str, **arguments: object) -> Any:
        if (result := call(self.path, command, arguments, COMMAND_TIMEOUT_S)) is None:
            raise EdgeError("the daemon has stopped")
        return result


def daemons(state_dir: Path) -> list[Daemon]:
    answers = ((path, call(path, "status", {})) for path in sorted(state_dir.glob(SOCKETS)))
    return [Daemon(path, msgspec.convert(answer, Status)) for path, answer in answers if answer]


def the_daemon(state_dir: Path, node: str) -> Daemon:
    """The only one, or else the one with this name."""
    found = daemons(state_dir)
    if not found:
        raise EdgeError(NO_DAEMON.format(state_dir))
    chosen = found if len(found) == 1 else [each for each in found if each.status.node == node]
    if len(chosen) != 1:
        raise InputError(f"name the camera with --node: {', '.join(d.status.node for d in found)}")
    return chosen[0]


def call(path: Path, command: str, arguments: object, timeout_s: float = TIMEOUT_S) -> Any:
    """None if the socket's daemon has gone."""
    with socket.socket(socket.AF_UNIX) as daemon, address(path) as place:
        daemon.settimeout(timeout_s)
        try:
            daemon.connect(place)
            daemon.sendall(msgspec.json.encode([command, arguments]) + b"\n")
            with daemon.makefile("rb") as stream:
                answer = msgspec.json.decode(stream.read() or b"{}", type=Answer)
        except (ConnectionError, FileNotFoundError):
            return None
        except (OSError, msgspec.DecodeError) as error:
            raise EdgeError(f"{path}: the daemon does not answer: {error}") from error
    if answer.error:
        raise (InputError if answer.exit_status == InputError.exit_status else EdgeError)(
            answer.error
        )
    return answer.result
