"""`edgeid run`: read a frame, step, publish."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from edge.capture import Source, open_source
from edge.capture.frame import Frame
from edge.capture.live import LiveSource
from edge.config import Config
from edge.count.bookkeeper import Bookkeeper
from edge.count.ledger import Ledger
from edge.detect.faces import FaceDetector
from edge.detect.given import GivenDetections
from edge.detect.people import PersonDetector
from edge.detect.sweeps import Sweeps
from edge.errors import InputError
from edge.nets.cards import Pack
from edge.pipeline import Pipeline, Result
from edge.publish.mqtt import PORTS, MqttOutput
from edge.publish.output import Output
from edge.publish.status import StatusOutput
from edge.publish.subtitles import Subtitles
from edge.publish.text import TextOutput, event_lines, track_rows
from edge.recognize.embedder import Embedder
from edge.recognize.gallery import Gallery, Person
from edge.recognize.keeper import GalleryKeeper
from edge.recognize.recognizer import Recognizer
from edge.recognize.remembered import load_memory
from edge.track.clothes import BodyEmbedder
from edge.track.sight import Sight
from edge.urls import Url

log = logging.getLogger(__name__)

STALLED_S = 1.5  # with no frame for this long, and for `left_after_s`, the tracks end


def run(config: Config, pack: Pack, stop: threading.Event) -> None:
    """Until the source ends or `stop` is set."""
    url = Url.parse(config.mqtt, "mqtt", tuple(PORTS)) if config.mqtt else None
    with ExitStack() as stack:
        source = open_source(
            config.source, config.analysis_px, config.capture_px, realtime=config.realtime
        )
        stack.callback(source.close)
        live = isinstance(source, LiveSource)
        pipeline, keeper = _assemble(config, pack, live)
        if keeper:
            stack.callback(keeper.close)
        outputs = [stack.enter_context(closing(each)) for each in _files(config, source, live)]
        broker = stack.enter_context(closing(MqttOutput(url, config.node))) if url else None
        if not (broker or outputs or config.lines or config.zones):
            log.warning("nothing is published: add --mqtt URL, or --events - to watch here")
        if live:
            outputs.append(
                stack.enter_context(closing(StatusOutput(config.state_path, config.node)))
            )
        if broker:
            outputs.insert(0, broker)
        if config.lines or config.zones:
            outputs.append(stack.enter_context(closing(_bookkeeper(config, broker, live))))
        _loop(source, pipeline, keeper, outputs, config, stop)
        if broker and not live and not stop.is_set():
            broker.flush()


def _loop(
    source: Source,
    pipeline: Pipeline,
    keeper: GalleryKeeper | None,
    outputs: list[Output],
    config: Config,
    stop: threading.Event,
) -> None:
    def publish(frame: Frame | None, result: Result) -> None:
        for output in outputs:
            output.write(frame, result)
        if keeper:
            keeper.store(result.lessons)

    framed_at = time.monotonic()
    try:
        for frame in source:
            if stop.is_set():
                break
            if keeper and (memory := keeper.news()):
                pipeline.remember(memory)
            if frame:
                result, framed_at = pipeline.step(frame), time.monotonic()
            elif time.monotonic() - framed_at > max(config.left_after_s, STALLED_S):
                result = pipeline.interrupt("camera_lost")
            else:
                continue
            publish(frame, result)
    finally:
        publish(None, pipeline.interrupt("stopped" if stop.is_set() else "ended"))


def _assemble(config: Config, pack: Pack, live: bool) -> tuple[Pipeline, GalleryKeeper | None]:
    recognizer = keeper = None
    if config.recognition:
        gallery, embedder = Gallery(config.state_path), Embedder(pack)
        revision = gallery.revision()
        memory = load_memory(gallery, embedder, cache=live, learning=config.learning)
        recognizer = Recognizer(embedder, pack.detector, memory, learning=config.learning)
        if live:
            keeper = GalleryKeeper(gallery, pack, revision, learning=config.learning)
            log.info("%d enrolled; models %s", len(memory.people), pack.embedder.name)
        for name in config.staff_names:
            if Person.named(name) not in memory.people:
                log.warning("staff: nobody called %s is enrolled, so they are counted", name)
    elif config.staff:
        log.warning("staff: recognition is off, so they are counted like everybody else")
    return Pipeline(config, assemble_sight(config, pack), recognizer), keeper


def assemble_sight(config: Config, pack: Pack) -> Sight:
    if not config.people:
        return Sight(config, FaceDetector(pack), None)
    given = config.detections
    finder = GivenDetections(Path(given)) if given else Sweeps(PersonDetector(pack))
    return Sight(config, FaceDetector(pack), (finder, BodyEmbedder(pack)))


def _bookkeeper(config: Config, broker: MqttOutput | None, live: bool) -> Bookkeeper:
    announce = partial(broker.retain, "counts") if broker else lambda _: None
    bookkeeper = Bookkeeper(config, announce, live=live)
    if broker and live:
        broker.obey("occupancy", bookkeeper.correct)
    return bookkeeper


def _files(config: Config, source: Source, live: bool) -> Iterator[Output]:
    from_file = "://" not in config.source and Path(config.source).is_file()
    events = config.events or ("-" if from_file else None)
    stored = Gallery(config.state_path).path, Ledger(config.state_path).path
    taken = {Path(path).resolve() for path in (config.source, config.detections, *stored) if path}
    targets = (events, config.face_tracks, config.people_tracks, config.subtitles, config.annotated)
    for target in filter(None, targets):
        if (path := Path(target).resolve()) in taken and not path.is_char_device():
            raise InputError(f"{target}: this is already an input, a stored file or another output")
        taken.add(path)
    if events:
        yield TextOutput(events, event_lines, live=live, append=not from_file)
    if config.face_tracks:
        yield TextOutput(config.face_tracks, partial(track_rows, "face"), live=live)
    if config.people_tracks:
        yield TextOutput(config.people_tracks, partial(track_rows, "body"), live=live)
    if config.subtitles:
        yield TextOutput(config.subtitles, Subtitles().cues, live=live)
    if config.annotated:
        from edge.publish.annotated import AnnotatedVideo  # Pillow is 6 MB that most runs can spare

        yield AnnotatedVideo(Path(config.annotated), source.fps, config, live=live)
