"""A node's own id and tokens. A copy of the state folder, as on a cloned card, makes new ones."""

import fcntl
import hashlib
import os
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from edge import private
from edge.errors import EdgeError

# A Pi or a Jetson has a serial number. A clone shares the machine id unless that was reset.
MACHINE_FILES = ("/sys/firmware/devicetree/base/serial-number", "/etc/machine-id")


class Tokens(Struct, frozen=True):
    format: Literal[1]
    machine: str
    id: str
    owner: str
    viewer: str  # for streams and metrics


def fresh(state_dir: Path) -> Tokens:
    machine = hashlib.sha256(os.fsencode(state_dir.resolve()))
    for name in MACHINE_FILES:
        with suppress(OSError):
            machine.update(Path(name).read_bytes())
    keys = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
    return Tokens(1, machine.hexdigest(), secrets.token_hex(8), *keys)


def load(state_dir: Path, *, renew: bool = False) -> Tokens:
    path, new = state_dir / "tokens.json", fresh(state_dir)
    try:
        state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = os.open(state_dir, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)  # the daemon and `edgeid console` may both be first
            if path.exists() and not renew:
                stored = msgspec.json.decode(path.read_bytes(), type=Tokens)
                if stored.machine == new.machine:
                    return stored
            private.write(path, msgspec.json.encode(new))
            return new
        finally:
            os.close(folder)
    except OSError as error:
        raise EdgeError(f"{path}: {error.strerror}") from error
    except msgspec.DecodeError as error:
        raise EdgeError(f"{path}: damaged; `edgeid console --renew` makes new tokens") from error
