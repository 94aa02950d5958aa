"""Settings that the console or an import has saved. They lie over the flags and the file.

Each holds for as long as the value beneath it stays as it was, so a later edit of the file wins.
"""

import hashlib
from collections.abc import Mapping
from typing import Any, Literal

import msgspec
from msgspec import Struct

from edge import faults, private
from edge.config import Config
from edge.errors import EdgeError, InputError
from edge.settings import checked

IMPORTED = "*"  # for every node of the folder


class _Override(Struct):
    value: Any
    over: str  # a digest, since the value beneath may hold a password


class _Saved(Struct):
    format: Literal[1]
    nodes: dict[str, dict[str, _Override]]


def applied(base: Config) -> Config:
    with faults.borne("saved settings", "going on without the console's changes"):
        return _laid_over(base, _read(base))
    return base


def changed(base: Config, changes: Mapping[str, Any]) -> tuple[Config, bytes]:
    """The settings with these changes, and what `store` takes to keep them."""
    saved = _read(base)
    own = saved.nodes.setdefault(_section(base), {})
    own |= {key: _Override(value, _digest(base, key)) for key, value in changes.items()}
    return _laid_over(base, saved), msgspec.json.encode(saved)


def fill(base: Config, settings: Mapping[str, Any]) -> list[str]:
    """Take those of the settings that are at their defaults here, and return their keys."""
    saved, default = _read(base), Config()
    now = _laid_over(base, saved)
    keys = [key for key in settings if getattr(now, key) == getattr(default, key)]
    for key, needs in (("doors", "lines"), ("framing", "zones")):  # they name shapes
        if needs in settings and needs not in keys and key in keys:
            keys.remove(key)
    if keys:
        imported = saved.nodes.setdefault(IMPORTED, {})
        imported |= {key: _Override(settings[key], _digest(default, key)) for key in keys}
        _laid_over(base, saved)
        store(base, msgspec.json.encode(saved))
    return keys


def drop(base: Config, key: str, value: object) -> None:
    """Remove a setting wherever it was saved with this value."""
    saved = _read(base)
    sections = [each for each in saved.nodes.values() if key in each and each[key].value == value]
    for section in sections:
        del section[key]
    if sections:
        store(base, msgspec.json.encode(saved))


def store(base: Config, data: bytes) -> None:
    private.write(base.state_path / "settings.json", data)


def _laid_over(base: Config, saved: _Saved) -> Config:
    values = msgspec.structs.asdict(base)
    for section in (IMPORTED, _section(base)):
        for key, override in saved.nodes.get(section, {}).items():
            if key in values and override.over == _digest(base, key):
                values[key] = override.value
    try:
        return checked(values, "")
    except InputError:  # a door or the framing mode may name a shape that has been rubbed out
        shapes = checked(values | {"doors": None, "framing": "group"}, "")
    kind, _, zone = values["framing"].partition(":")
    if kind == "zone" and zone not in shapes.zone_names:
        values["framing"] = "group"
    if values["doors"]:
        values["doors"] = [door for door in values["doors"] if door in shapes.line_names]
    return checked(values, "")


def _read(base: Config) -> _Saved:
    path = base.state_path / "settings.json"
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Saved)
    except (FileNotFoundError, NotADirectoryError):
        return _Saved(1, {})
    except (OSError, msgspec.DecodeError) as error:
        raise EdgeError(f"{path}: cannot be read ({error}); mend or delete it") from error


def _section(base: Config) -> str:
    """The default name has its own, so that a new host name loses nothing."""
    return "" if base.node == Config().node else base.node


def _digest(config: Config, key: str) -> str:
    return hashlib.sha256(msgspec.json.encode(getattr(config, key))).hexdigest()[:16]
