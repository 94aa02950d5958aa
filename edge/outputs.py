"""The files and streams that the settings ask for."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from edge.config import Config
from edge.errors import InputError
from edge.folders import STORED
from edge.node.board import Board
from edge.publish.framed import FramedVideo
from edge.publish.motion import Positions, crop_rows
from edge.publish.output import Output
from edge.publish.subtitles import Subtitles
from edge.publish.text import Lines, TextOutput, event_lines, track_rows

Wanted = tuple[str, object, Callable[[], Output]]  # a name, what it depends on, and its opener


def wanted_files(board: Board, fps: float) -> Iterator[Wanted]:
    config, live = board.config, board.live
    texts = _texts(config)
    for key, (target, lines) in texts.items():
        if target:
            append = key == "events" and not _from_file(config)
            buffered = key.endswith("_tracks") and not live and target != "-"
            make = partial(TextOutput, target, lines, live=live, append=append, buffered=buffered)
            yield key, target, make
    if config.framed:
        shape = config.framed, config.framed_px
        yield "framed", shape, partial(FramedVideo, *shape, fps, live=live)
    if config.annotated:
        from edge.publish.annotated import AnnotatedVideo  # Pillow is 6 MB that most runs can spare

        yield (
            "annotated",
            config.annotated,
            partial(AnnotatedVideo, Path(config.annotated), fps, board),
        )


def check_outputs(config: Config) -> None:
    if config.positions == "mqtt" and not config.mqtt:
        raise InputError("positions: they cannot go to MQTT without --mqtt URL")
    targets = [*(target for target, _ in _texts(config).values()), config.annotated, config.framed]
    stored = (config.state_path / name for name in STORED)
    taken = {Path(path).resolve() for path in (config.source, config.detections, *stored) if path}
    for target in (target for target in targets if target and "://" not in target):
        if (path := Path(target).resolve()) in taken and not path.is_char_device():
            raise InputError(f"{target}: this is already an input, a stored file or another output")
        taken.add(path)


def _texts(config: Config) -> dict[str, tuple[str | None, Lines]]:
    texts: dict[str, tuple[str | None, Lines]] = {
        "face_tracks": (config.face_tracks, partial(track_rows, "face")),
        "people_tracks": (config.people_tracks, partial(track_rows, "body")),
        "subtitles": (config.subtitles, Subtitles().cues),
        "crops": (config.crops, crop_rows),
        "positions": (None if config.positions == "mqtt" else config.positions, Positions().line),
    }
    free = all(target != "-" for target, _ in texts.values())
    return {
        "events": (config.events or ("-" if free and _from_file(config) else None), event_lines)
    } | texts


def _from_file(config: Config) -> bool:
    return "://" not in config.source and Path(config.source).is_file()
