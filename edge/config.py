"""The settings, and what makes them valid."""

import re
import socket
from datetime import time
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from edge import folders
from edge.count.shapes import parse
from edge.fleet.routes import parse_routes
from edge.framing.modes import Mode

MAX_FRAMED_PX = 4096

Seconds = Annotated[float, Meta(ge=0, le=86_400)]
Text = Annotated[str, Meta(min_length=1, pattern=r"^[^\x00]*$")]


class Config(Struct, frozen=True, kw_only=True):
    """docs/configuration.md describes each key."""

    state_dir: Text = field(default_factory=lambda: str(folders.state()))
    models: Text | None = None
    source: Text = "auto"
    size: Literal["320x240", "160x120"] = "320x240"
    capture_size: str | None = None
    fps: Annotated[int, Meta(ge=1, le=120)] | None = None
    rotate: Literal[0, 90, 180, 270] = 0
    mirror: bool = False
    realtime: bool = False
    node: str = field(default_factory=socket.gethostname)
    mqtt: Text | None = None
    mqtt_password_file: Text | None = None
    mqtt_ca: Text | None = None
    mqtt_cert: Text | None = None
    mqtt_key: Text | None = None
    remote_commands: bool = False
    home_assistant: bool = True
    discovery_prefix: Annotated[str, Meta(pattern=r"^[\w-]+(/[\w-]+)*$")] = "homeassistant"
    snapshots: bool = False
    presence_hold_s: Seconds = 30
    stranger_grace_s: Seconds = 5
    history_days: Annotated[float, Meta(ge=0, le=3700)] = 30
    console: bool = False
    console_host: Text = "127.0.0.1"
    console_port: Annotated[int, Meta(ge=0, le=65_535)] = 8420
    console_names: tuple[str, ...] = ()
    keep_strangers: bool = False
    neighbours: tuple[str, ...] | None = None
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
        lines = self.line_names
        Mode.parse(self.framing, self.zone_names)
        parse("mask", self.masks)
        if strays := [door for door in self.doors or () if door not in lines]:
            raise ValueError(f"doors: no line is called {strays[0]!r}")
        parse_routes(self.neighbours)
        if self.mqtt_key and not self.mqtt_cert:
            raise ValueError("mqtt_key: give its certificate too, as mqtt_cert")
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
    def line_names(self) -> list[str]:
        return [line.name for line in parse("line", self.lines)]

    @property
    def zone_names(self) -> list[str]:
        return [zone.name for zone in parse("zone", self.zones)]


def _pixels(text: str | None) -> tuple[int, int] | None:
    match = re.fullmatch(r"([1-9][0-9]{1,3})[xX]([1-9][0-9]{1,3})", text or "")
    return (int(match[1]), int(match[2])) if match else None
