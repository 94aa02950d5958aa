"""What a running daemon tells `edgeid status`, over a socket in the state folder."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec import Struct

from edge.errors import EdgeError

SOCKETS = "run-*.socket"  # the star stands for a random word
TIMEOUT_S = STALE_S = 3.0


class FaceStatus(Struct, frozen=True):
    track: int
    name: str | None
    reason: str | None
    advice: str | None
    eye_distance_px: float
    seen: str


class Status(Struct, frozen=True):
    node: str
    frame_age_s: float | None  # None until the first frame
    faces: list[FaceStatus]
    unnamed_before: list[FaceStatus]

    @property
    def watching(self) -> bool:
        return self.frame_age_s is not None and self.frame_age_s <= STALE_S


@contextmanager
def address(path: Path) -> Iterator[str]:
    """A short way to `path`: a socket's address holds only about 100 bytes."""
    with TemporaryDirectory() as folder:
        link = Path(folder, "state")
        link.symlink_to(path.parent.absolute())
        yield str(link / path.name)


def daemons(state_dir: Path) -> list[Status]:
    return list(filter(None, map(ask, sorted(state_dir.glob(SOCKETS)))))


def ask(path: Path) -> Status | None:
    """None if the socket's daemon has gone."""
    with socket.socket(socket.AF_UNIX) as daemon, address(path) as place:
        daemon.settimeout(TIMEOUT_S)
        try:
            daemon.connect(place)
            with daemon.makefile("rb") as answer:
                return msgspec.json.decode(answer.read(), type=Status)
        except (ConnectionRefusedError, FileNotFoundError):
            return None
        except (OSError, msgspec.DecodeError) as error:
            raise EdgeError(f"{path}: the daemon does not answer: {error}") from error
