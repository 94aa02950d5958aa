"""The settings. A flag beats the file, and the file beats the default."""

import difflib
import os
import re
import socket
from collections.abc import Mapping
from datetime import time
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import platformdirs
from msgspec import Meta, Struct, field

from edge.count.shapes import FORMS, parse
from edge.errors import InputError
from edge.framing.modes import Mode

MAX_FILE_BYTES, MAX_FRAMED_PX = 1 << 20, 4096
_OUTPUT_KEYS = (
    "events",
    "face_tracks",
    "people_tracks",
    "annotated",
    "subtitles",
    "framed",
    "crops",
    "positions",
)
_PATH_KEYS = ("state_dir", "models", "source", "detections", *_OUTPUT_KEYS)
_NOT_A_PATH = re.compile(r"-|bundled|virtualcam|mqtt|(webcam|picamera|jetson)(:\d+)?|.*://.*", re.S)


def _folder(systemd_variable: str, users: Path) -> Path:
    given = os.environ.get(systemd_variable)
    return Path(given.split(":")[0]) if given else users


def default_file() -> Path:
    return (
        _folder("CONFIGURATION_DIRECTORY", platformdirs.user_config_path("edgeid")) / "edgeid.toml"
    )


def _default_state_dir() -> str:
    return str(_folder("STATE_DIRECTORY", platformdirs.user_state_path("edgeid")))


Text = Annotated[str, Meta(min_length=1, pattern=r"^[^\x00]*$")]


class Config(Struct, frozen=True, kw_only=True):
    """docs/configuration.md describes each key."""

    state_dir: Text = field(default_factory=_default_state_dir)
    models: Text | None = None
    source: Text = "webcam"
    size: Literal["320x240", "160x120"] = "320x240"
    capture_size: str | None = None
    realtime: bool = False
    node: str = field(default_factory=socket.gethostname)
    mqtt: Text | None = None
    events: Text | None = None
    face_tracks: Text | None = None
    people_tracks: Text | None = None
    detections: Text | None = None
    annotated: Text | None = None
    subtitles: Text | None = None
    framing: str = "group"
    framed: Text | None = None
    framed_size: str | None = None
    crops: Text | None = None
    positions: Text | None = None
    people: bool = True
    recognition: bool = True
    learning: bool = True
    left_after_s: Annotated[float, Meta(ge=0.1, le=3600)] = 1.5
    lines: tuple[str, ...] = ()
    zones: tuple[str, ...] = ()
    masks: tuple[str, ...] = ()
    staff: bool | tuple[str, ...] = False
    doors: tuple[str, ...] | None = None
    occupancy_reset: str = "03:00"

    def __post_init__(self) -> None:
        for key, text in {
            "capture_size": self.capture_size,
            "framed_size": self.framed_size,
        }.items():
            if text is not None and not _pixels(text):
                raise ValueError(f"{key}: expected WIDTHxHEIGHT, not {text!r}")
        if any(side % 2 or side > MAX_FRAMED_PX for side in self.framed_px or ()):
            raise ValueError(f"framed_size: H.264 needs even sides, of up to {MAX_FRAMED_PX} px")
        if not (re.fullmatch(r"[^/+#]{1,64}", self.node) and self.node.isprintable()):
            raise ValueError(f"node: expected 1 to 64 characters, none of / + #, not {self.node!r}")
        lines = [line.name for line in parse("line", self.lines)]
        Mode.parse(self.framing, self.zone_names)
        parse("mask", self.masks)
        if strays := [door for door in self.doors or () if door not in lines]:
            raise ValueError(f"doors: no line is called {strays[0]!r}")
        if self.detections and not self.people:
            raise ValueError("detections: they are of people, and people are turned off")
        if not re.fullmatch(r"([01]?[0-9]|2[0-3]):[0-5][0-9]", self.occupancy_reset):
            raise ValueError(f"occupancy_reset: expected HH:MM, not {self.occupancy_reset!r}")

    @property
    def reset_time(self) -> time:
        hour, minute = map(int, self.occupancy_reset.split(":"))
        return time(hour, minute)

    @property
    def staff_names(self) -> tuple[str, ...]:
        return () if isinstance(self.staff, bool) else self.staff

    @property
    def state_path(self) -> Path:
        return Path(self.state_dir)

    @property
    def analysis_px(self) -> tuple[int, int]:
        return (320, 240) if self.size == "320x240" else (160, 120)

    @property
    def capture_px(self) -> tuple[int, int] | None:
        return _pixels(self.capture_size)

    @property
    def framed_px(self) -> tuple[int, int] | None:
        return _pixels(self.framed_size)

    @property
    def zone_names(self) -> list[str]:
        return [zone.name for zone in parse("zone", self.zones)]


def _pixels(text: str | None) -> tuple[int, int] | None:
    match = re.fullmatch(r"([1-9][0-9]{1,3})[xX]([1-9][0-9]{1,3})", text or "")
    return (int(match[1]), int(match[2])) if match else None


def load(file: Path | None, flags: Mapping[str, Any]) -> Config:
    """`flags` holds only the options that were given."""
    path = file or default_file()
    settings = _read(path) if file or path.exists() else {}
    # The file's framing may name a zone that a flag defines.
    _checked(
        {k: v for k, v in settings.items() if k != "framing" or "zones" not in flags}, f"{path}: "
    )
    if "lines" in flags:  # the file's doors are among the file's lines
        settings.pop("doors", None)
    return _checked(_located(settings, path.parent) | dict(flags), "")


def _read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: over {MAX_FILE_BYTES >> 20} MB, too large for settings")
        settings: dict[str, Any] = msgspec.toml.decode(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from error
    known = Config.__struct_fields__
    for key in settings:
        if key not in known:
            close = difflib.get_close_matches(key.lower(), known, 1)
            hint = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(known)}"
            raise InputError(f"{path}: unknown key {key!r}; {hint}")
    return settings


def _checked(settings: Mapping[str, Any], origin: str) -> Config:
    try:
        return msgspec.convert(settings, Config)
    except msgspec.ValidationError as error:
        fault, _, key = str(error).partition(" - at `$.")
        key = key.rstrip("`")
        if form := FORMS.get(key.partition("[")[0].removesuffix("s")):
            fault += f'; write a list such as ["{form}"]'
        raise InputError(origin + (f"{key}: {fault}" if key else fault)) from error


def _located(settings: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The file's settings, with ~ expanded and relative paths starting from its folder."""
    paths = {
        key: str(folder / Path(value).expanduser())
        for key, value in settings.items()
        if key in _PATH_KEYS and not _NOT_A_PATH.fullmatch(value)
    }
    return {**settings, **paths}
