"""A running daemon's eye on the gallery."""

import logging
import queue
import threading

from edge.errors import EdgeError
from edge.nets.cards import Pack
from edge.recognize.embedder import Embedder
from edge.recognize.gallery import Gallery
from edge.recognize.memory import Memory
from edge.recognize.remembered import load_vectors

log = logging.getLogger(__name__)

POLL_S = 0.5


class GalleryWatcher:
    """Builds the new memory on its own thread, so that an enrolment never stalls the video."""

    def __init__(self, gallery: Gallery, pack: Pack, revision: tuple[int, ...]) -> None:
        self._gallery, self._revision = gallery, revision
        self._embedder = Embedder(pack)  # an interpreter serves one thread
        self._ready: queue.SimpleQueue[Memory] = queue.SimpleQueue()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="gallery", daemon=True)
        self._thread.start()

    def news(self) -> Memory | None:
        return None if self._ready.empty() else self._ready.get()

    def close(self) -> None:
        self._stop.set()
        self._thread.join(POLL_S)

    def _watch(self) -> None:
        fault = None
        while not self._stop.wait(POLL_S):
            try:
                if (revision := self._gallery.revision()) != self._revision:
                    vectors = load_vectors(self._gallery, self._embedder, cache=True)
                    self._ready.put(Memory(vectors, self._embedder.card))
                    self._revision = revision
                    log.info("the gallery changed: %d enrolled", len(vectors))
                fault = None
            except EdgeError as error:
                if str(error) != fault:
                    log.error("%s; going on with the people known so far", error)
                fault = str(error)
