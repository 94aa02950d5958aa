"""A running daemon's dealings with the gallery: it reads changes, and stores what is learnt."""

import logging
import queue
import threading
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from edge import faults
from edge.nets.cards import Pack
from edge.recognize.embedder import Embedder
from edge.recognize.gallery import Gallery, Person
from edge.recognize.identity import Lesson
from edge.recognize.memory import Memory
from edge.recognize.remembered import keep, load_memory

log = logging.getLogger(__name__)

POLL_S, CLOSE_TIMEOUT_S = 0.25, 2.0
BACKLOG = 100
MEANWHILE = "going on with the people known so far"


class Roster(NamedTuple):
    people: list[Person] | None  # None until the gallery could be read
    memory: Memory | None  # None with recognition off, too


class GalleryKeeper:
    """Works on its own thread, so that an enrolment or a slow card never stalls the video."""

    def __init__(
        self, gallery: Gallery, pack: Pack, embedder: Embedder | None, *, learning: bool
    ) -> None:
        """The embedder serves only the first reading."""
        self.roster = Roster(None, None)  # replaced at each change
        self._gallery, self._pack, self._learning = gallery, pack, learning
        self._recognising = embedder is not None
        self._stamp: object = None
        self._revision: tuple[int, ...] | None = None
        self._lessons: queue.SimpleQueue[Lesson] = queue.SimpleQueue()
        self._stop = threading.Event()
        with faults.borne("gallery", MEANWHILE):
            self._reload(embedder)
        self._thread = threading.Thread(target=self._work, name="gallery", daemon=True)
        self._thread.start()

    def store(self, lessons: Iterable[Lesson]) -> None:
        for lesson in lessons:
            if self._lessons.qsize() < BACKLOG:
                self._lessons.put(lesson)

    def close(self) -> None:
        self._stop.set()
        self._thread.join(CLOSE_TIMEOUT_S)

    @cached_property
    def _embedder(self) -> Embedder:
        return Embedder(self._pack)  # an interpreter serves one thread

    def _work(self) -> None:
        stopping = False
        while not stopping:
            stopping = self._stop.wait(POLL_S)
            while not self._lessons.empty():
                with faults.borne("learning", "what is learnt lasts until the next start"):
                    keep(self._lessons.get(), self._gallery, self._embedder)
            if not stopping:
                with faults.borne("gallery", MEANWHILE):
                    self._reload()

    def _reload(self, embedder: Embedder | None = None) -> None:
        if (stamp := self._gallery.stamp()) == self._stamp:
            return
        if (revision := self._gallery.revision()) != self._revision:
            memory = None
            if self._recognising:
                embedder = embedder or self._embedder
                memory = load_memory(self._gallery, embedder, cache=True, learning=self._learning)
            people = [each.person for each in self._gallery.people()]
            if self._revision:
                log.info("the gallery changed: %d enrolled", len(people))
            self.roster, self._revision = Roster(people, memory), revision
        self._stamp = stamp
