"""Reading the settings. A flag beats the file, and the file beats the default."""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from edge import folders
from edge.config import Config
from edge.count.shapes import FORMS
from edge.errors import InputError

MAX_FILE_BYTES = 1 << 20
SECRET_FILE_KEYS = ("mqtt_password_file", "mqtt_ca", "mqtt_cert", "mqtt_key")
_PATH_KEYS = (
    *("state_dir", "models", "source", "detections", "events", "face_tracks", "people_tracks"),
    *("annotated", "subtitles", "framed", "crops", "positions", *SECRET_FILE_KEYS),
)
_NOT_A_PATH = re.compile(
    r"-|auto|bundled|virtualcam|mqtt|(webcam|picamera|jetson)(:\d+)?|.*://.*", re.S
)


def load(file: Path | None, flags: Mapping[str, Any]) -> Config:
    """`flags` holds only the options that were given."""
    path = file or folders.settings_file()
    settings = read(path) if file or path.exists() else {}
    # The file's framing may name a zone that a flag defines.
    checked(
        {k: v for k, v in settings.items() if k != "framing" or "zones" not in flags}, f"{path}: "
    )
    if "lines" in flags:  # the file's doors are among the file's lines
        settings.pop("doors", None)
    return checked(located(settings, path.parent) | dict(flags), "")


def read(path: Path) -> dict[str, Any]:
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


def checked(settings: Mapping[str, Any], origin: str) -> Config:
    try:
        return msgspec.convert(settings, Config)
    except msgspec.ValidationError as error:
        fault, _, key = str(error).partition(" - at `$.")
        key = key.rstrip("`")
        if form := FORMS.get(key.partition("[")[0].removesuffix("s")):
            fault += f'; write a list such as ["{form}"]'
        raise InputError(origin + (f"{key}: {fault}" if key else fault)) from error


def located(settings: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The file's settings, with ~ expanded and relative paths starting from its folder."""
    paths = {
        key: str(folder / Path(value).expanduser())
        for key, value in settings.items()
        if key in _PATH_KEYS and not _NOT_A_PATH.fullmatch(value)
    }
    return {**settings, **paths}
