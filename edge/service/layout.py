"""The service's files, under a root that is / or an image's."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from edge.errors import InputError
from edge.folders import SERVICE_SETTINGS, SERVICE_STATE, shipped

BOARDS = {"Zero 2": "pi-zero-2w", "Pi 5": "pi-5", "Module 5": "pi-5", "NVIDIA": "jetson"}
MODEL_FILE = Path("/sys/firmware/devicetree/base/model")


def board() -> str:
    """Any other machine starts from a Pi 4's settings."""
    model = MODEL_FILE.read_text() if MODEL_FILE.exists() else ""
    return next((folder for mark, folder in BOARDS.items() if mark in model), "pi-4")


@dataclass(frozen=True)
class Layout:
    root: Path
    instance: str | None

    def __post_init__(self) -> None:
        if self.instance is not None and not re.fullmatch(r"[a-z0-9_]{1,32}", self.instance):
            raise InputError("--instance: expected up to 32 of a-z, 0-9 and _")

    def at(self, path: Path | str) -> Path:
        return self.root / Path(path).relative_to("/")

    @property
    def running(self) -> bool:
        """Is it the root of a system that systemd has booted?"""
        return self.root == Path("/") and Path("/run/systemd/system").is_dir()

    @property
    def name(self) -> str:
        return f"edgeid-{self.instance}" if self.instance else "edgeid"

    @property
    def unit(self) -> Path:
        return self.at(f"/etc/systemd/system/{self.name}.service")

    @property
    def drop_in(self) -> Path:
        return self.unit.with_suffix(".service.d") / "jetson.conf"

    @property
    def settings(self) -> Path:
        return self.at(SERVICE_SETTINGS / f"{self.name}.toml")

    @property
    def password(self) -> Path:
        return self.at(SERVICE_SETTINGS / f"mqtt-password{self.name.removeprefix('edgeid')}")

    @property
    def state(self) -> Path:
        return self.at(SERVICE_STATE)

    @property
    def cache(self) -> Path:
        return self.at("/var/cache/edgeid")

    @property
    def users(self) -> Path:
        return self.at("/etc/sysusers.d/edgeid.conf")

    @property
    def command(self) -> Path:
        return self.at("/usr/local/bin/edgeid")

    def unit_text(self) -> str:
        python = sys.executable.replace("%", "%%").replace("$", "$$")
        start = f'ExecStart="{python}" -m edge run --config {SERVICE_SETTINGS / self.settings.name}'
        text = (shipped("systemd") / "edgeid.service").read_text()
        text = re.sub(r"(?m)^ExecStart=.*", lambda _: start, text)
        text = text.replace("/mqtt-password", f"/{self.password.name}")
        places = (Path(sys.executable), Path(sys.executable).resolve(), Path(__file__))
        at_home = any(path.parts[1] in ("home", "root") for path in places)
        return text.replace("ProtectHome=yes", "ProtectHome=read-only") if at_home else text
