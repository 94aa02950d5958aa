"""A node's place in a fleet, and the token that lets another in."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from edge import faults, private
from edge.config import Config
from edge.errors import EdgeError, InputError

MAX_TOKEN_BYTES = 8 << 20
Secret = Annotated[bytes, Meta(min_length=32, max_length=32)]


class Key(Struct, frozen=True):
    format: Literal[1]
    secret: Secret
    former: str | None = None  # the topics' prefix under the key before, which is to be cleared

    @property
    def prefix(self) -> str:
        mark = hashlib.blake2b(b"prefix", key=self.secret, digest_size=6).hexdigest()
        return f"edgeid/fleet/{mark}/"

    def __repr__(self) -> str:
        return f"Key({self.prefix})"


class Token(Struct):
    edgeid_fleet: Literal[1]
    secret: Secret
    forgotten: dict[str, int] = {}  # generations by key, so that a newcomer knows of them at once


def path_in(state_dir: Path) -> Path:
    return state_dir / "fleet.json"


def stored_key(state_dir: Path) -> Key | None:
    try:
        return msgspec.json.decode(path_in(state_dir).read_bytes(), type=Key)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, msgspec.DecodeError) as error:
        raise EdgeError(f"{path_in(state_dir)}: cannot be read; join the fleet again") from error


def usable_key(config: Config) -> Key | None:
    with faults.borne("membership", "going on alone"):
        return stored_key(config.state_path)
    return None


def adopt(state_dir: Path, secret: bytes) -> None:
    before = None
    with suppress(EdgeError):
        before = stored_key(state_dir)
    if not before or before.secret != secret:
        private.write(
            path_in(state_dir),
            msgspec.json.encode(Key(1, secret, before.prefix if before else None)),
        )


def read_token(path: Path) -> Token:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return msgspec.json.decode(file.read(MAX_TOKEN_BYTES), type=Token)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{path}: not UTF-8 text; copy the token again as it is") from error
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: not a token from `edgeid fleet create`") from error
