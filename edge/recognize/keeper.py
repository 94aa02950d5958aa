"""A running daemon's dealings with the gallery: it reads changes, and stores what is learnt."""

import logging
import queue
import threading
from collections.abc import Iterable

from edge.errors import EdgeError
from edge.nets.cards import Pack
from edge.recognize.embedder import Embedder
from edge.recognize.gallery import Gallery
from edge.recognize.identity import Lesson
from edge.recognize.memory import Memory
from edge.recognize.remembered import keep, load_memory

log = logging.getLogger(__name__)

POLL_S, CLOSE_TIMEOUT_S = 0.5, 2.0
BACKLOG = 100


class GalleryKeeper:
    """Works on its own thread, so that an enrolment or a slow card never stalls the video."""

    def __init__(
        self, gallery: Gallery, pack: Pack, revision: tuple[int, ...], *, learning: bool
    ) -> None:
        self._gallery, self._revision, self._learning = gallery, revision, learning
        self._embedder = Embedder(pack)  # an interpreter serves one thread
        self._ready: queue.SimpleQueue[Memory] = queue.SimpleQueue()
        self._lessons: queue.SimpleQueue[Lesson] = queue.SimpleQueue()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._work, name="gallery", daemon=True)
        self._thread.start()

    def news(self) -> Memory | None:
        return None if self._ready.empty() else self._ready.get()

    def store(self, lessons: Iterable[Lesson]) -> None:
        for lesson in lessons:
            if self._lessons.qsize() < BACKLOG:
                self._lessons.put(lesson)

    def close(self) -> None:
        self._stop.set()
        self._thread.join(CLOSE_TIMEOUT_S)

    def _work(self) -> None:
        fault, stopping = None, False
        while not stopping:
            stopping = self._stop.wait(POLL_S)
            try:
                while not self._lessons.empty():
                    keep(self._lessons.get(), self._gallery, self._embedder)
                if not stopping:
                    self._reload()
                fault = None
            except EdgeError as error:
                if str(error) != fault:
                    log.error("%s; going on with the people known so far", error)
                fault = str(error)

    def _reload(self) -> None:
        if (revision := self._gallery.revision()) != self._revision:
            memory = load_memory(self._gallery, self._embedder, cache=True, learning=self._learning)
            self._ready.put(memory)
            self._revision = revision
            log.info("the gallery changed: %d enrolled", len(memory.people))
