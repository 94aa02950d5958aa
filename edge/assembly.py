"""Putting a pipeline together from the settings and a pack."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from edge.config import Config
from edge.detect import compiled
from edge.detect.faces import FaceDetector
from edge.detect.given import GivenDetections
from edge.detect.people import PersonDetector
from edge.detect.sweeps import Sweeps
from edge.framing.modes import Mode
from edge.nets.cards import BUNDLED, Pack, read_pack
from edge.pipeline import Pipeline
from edge.recognize.embedder import Embedder
from edge.recognize.gallery import Gallery, Person
from edge.recognize.keeper import GalleryKeeper
from edge.recognize.memory import Memory
from edge.recognize.recognizer import Recognizer
from edge.recognize.remembered import load_memory
from edge.track.clothes import BodyEmbedder
from edge.track.sight import Sight

log = logging.getLogger(__name__)


class Assembly(NamedTuple):
    pipeline: Pipeline
    keeper: GalleryKeeper | None

    def close(self) -> None:
        if self.keeper:
            self.keeper.close()


def assemble(
    config: Config, pack: Pack, tracks: Iterator[int], *, live: bool, describing: bool = False
) -> Assembly:
    """`tracks` gives the ids. If `describing`, faces get templates even with nobody enrolled."""
    gallery = Gallery(config.state_path)
    embedder = Embedder(pack) if config.recognition else None
    keeper = GalleryKeeper(gallery, pack, embedder, learning=config.learning) if live else None
    recognizer = None
    if embedder:
        if keeper:
            memory = keeper.roster.memory or Memory({}, embedder)
            log.info("%d enrolled; models %s", len(memory.people), pack.embedder.name)
        else:
            memory = load_memory(gallery, embedder, cache=False, learning=config.learning)
        if memory.people:
            embedder.warm()
        recognizer = Recognizer(
            embedder, pack.detector, memory, learning=config.learning, describing=describing
        )
    _warn_of_names(config, memory.people if embedder else None)
    return Assembly(Pipeline(config, assemble_sight(config, pack), recognizer, tracks), keeper)


def assemble_sight(config: Config, pack: Pack) -> Sight:
    faces = FaceDetector(pack, compiled.elect)
    if not config.people:
        return Sight(config, faces, None)
    given = config.detections
    finder = GivenDetections(Path(given)) if given else _sweeps(pack)
    return Sight(config, faces, (finder, BodyEmbedder(pack)))


def _sweeps(pack: Pack) -> Sweeps:
    bundled = PersonDetector(read_pack(BUNDLED)) if pack.person_detector.understudy else None
    return Sweeps(PersonDetector(pack), bundled)


def _warn_of_names(config: Config, people: list[Person] | None) -> None:
    mode = Mode.parse(config.framing, config.zone_names)
    if people is None:
        if config.staff or mode.kind == "follow":
            log.warning("recognition is off, so nobody is known as staff or followed by name")
        return
    names = {person.name for person in people}
    for name in config.staff_names:
        if Person.named(name).name not in names:
            log.warning("staff: nobody called %s is enrolled, so they are counted", name)
    if mode.kind == "follow" and mode.name not in names:
        log.warning("framing: nobody called %s is enrolled", mode.name)
