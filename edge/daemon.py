"""`edgeid run`: read a frame, step, publish."""

import logging
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from edge.capture import Source, open_source
from edge.capture.frame import Frame
from edge.capture.live import LiveSource
from edge.config import Config
from edge.detect.faces import FaceDetector
from edge.detect.given import GivenDetections
from edge.detect.people import PersonDetector
from edge.detect.sweeps import Sweeps
from edge.framing.framer import Framer
from edge.nets.cards import Pack
from edge.outputs import open_outputs
from edge.pipeline import Pipeline, Result
from edge.publish.mqtt import PORTS
from edge.publish.output import Output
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
        framer = (
            Framer(config) if url or config.framed or config.crops or config.annotated else None
        )
        pipeline, keeper = _assemble(config, pack, framer, live)
        if keeper:
            stack.callback(keeper.close)
        outputs, broker = open_outputs(config, url, source.fps, framer, stack, live=live)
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


def _assemble(
    config: Config, pack: Pack, framer: Framer | None, live: bool
) -> tuple[Pipeline, GalleryKeeper | None]:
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
        if (
            framer
            and framer.mode.kind == "follow"
            and Person.named(framer.mode.name) not in memory.people
        ):
            log.warning("framing: nobody called %s is enrolled", framer.mode.name)
    elif config.staff or (framer and framer.mode.kind == "follow"):
        log.warning("recognition is off, so nobody is known as staff or followed by name")
    return Pipeline(config, assemble_sight(config, pack), recognizer, framer), keeper


def assemble_sight(config: Config, pack: Pack) -> Sight:
    if not config.people:
        return Sight(config, FaceDetector(pack), None)
    given = config.detections
    finder = GivenDetections(Path(given)) if given else Sweeps(PersonDetector(pack))
    return Sight(config, FaceDetector(pack), (finder, BodyEmbedder(pack)))
