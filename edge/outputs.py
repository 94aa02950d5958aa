"""Opening the outputs that the settings ask for."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from edge.config import Config
from edge.count.bookkeeper import Bookkeeper
from edge.count.ledger import Ledger
from edge.errors import InputError
from edge.framing.framer import Framer
from edge.publish.framed import FramedVideo
from edge.publish.motion import MotionTopics, Positions, crop_rows
from edge.publish.mqtt import MqttOutput
from edge.publish.output import Output
from edge.publish.status import StatusOutput
from edge.publish.subtitles import Subtitles
from edge.publish.text import Lines, TextOutput, event_lines, track_rows
from edge.recognize.gallery import Gallery
from edge.urls import Url

log = logging.getLogger(__name__)


def open_outputs(
    config: Config,
    url: Url | None,
    fps: float,
    framer: Framer | None,
    stack: ExitStack,
    *,
    live: bool,
) -> tuple[list[Output], MqttOutput | None]:
    """All of them, in the order of their urgency, and the broker's. `stack` closes them."""
    if config.positions == "mqtt" and not url:
        raise InputError("positions: they cannot go to MQTT without --mqtt URL")
    outputs = [stack.enter_context(closing(each)) for each in _files(config, fps, live)]
    broker = stack.enter_context(closing(MqttOutput(url, config.node))) if url else None
    counting = bool(config.lines or config.zones)
    if not (broker or outputs or counting):
        log.warning("nothing is published: add --mqtt URL, or --events - to watch here")
    if broker and framer:
        broker.obey("framing", framer.choose)
        stream = broker.stream if config.positions == "mqtt" else None
        outputs = [broker, MotionTopics(framer, broker.retain, stream), *outputs]
    if live:
        outputs.append(stack.enter_context(closing(StatusOutput(config.state_path, config.node))))
    if counting:
        announce = partial(broker.retain, "counts") if broker else lambda _: None
        bookkeeper = stack.enter_context(closing(Bookkeeper(config, announce, live=live)))
        outputs.append(bookkeeper)
        if broker and live:
            broker.obey("occupancy", bookkeeper.correct)
    return outputs, broker


def _files(config: Config, fps: float, live: bool) -> Iterator[Output]:
    from_file = "://" not in config.source and Path(config.source).is_file()
    texts: list[tuple[str | None, Lines]] = [
        (config.face_tracks, partial(track_rows, "face")),
        (config.people_tracks, partial(track_rows, "body")),
        (config.subtitles, Subtitles().cues),
        (config.crops, crop_rows),
        (None if config.positions == "mqtt" else config.positions, Positions().line),
    ]
    targets = [target for target, _ in texts]
    events = config.events or ("-" if from_file and "-" not in targets else None)
    _check_apart(config, [events, *targets, config.annotated, config.framed])
    if events:
        yield TextOutput(events, event_lines, live=live, append=not from_file)
    yield from (TextOutput(target, lines, live=live) for target, lines in texts if target)
    if config.framed:
        yield FramedVideo(config.framed, config.framed_px, fps, live=live)
    if config.annotated:
        from edge.publish.annotated import AnnotatedVideo  # Pillow is 6 MB that most runs can spare

        yield AnnotatedVideo(Path(config.annotated), fps, config, live=live)


def _check_apart(config: Config, targets: list[str | None]) -> None:
    stored = Gallery(config.state_path).path, Ledger(config.state_path).path
    taken = {Path(path).resolve() for path in (config.source, config.detections, *stored) if path}
    for target in (target for target in targets if target and "://" not in target):
        if (path := Path(target).resolve()) in taken and not path.is_char_device():
            raise InputError(f"{target}: this is already an input, a stored file or another output")
        taken.add(path)
