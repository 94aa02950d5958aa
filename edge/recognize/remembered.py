"""Views on their way into and out of the gallery."""

import cv2
import numpy as np

from edge import faults
from edge.arrays import Array
from edge.errors import EdgeError
from edge.recognize.chips import View
from edge.recognize.embedder import VARIANTS, Embedder
from edge.recognize.gallery import Gallery, Person, StoredView
from edge.recognize.identity import Lesson
from edge.recognize.memory import Memory


def stored(view: View, embedder: Embedder, vector: Array | None = None) -> StoredView:
    """`vector` is the view's own, if that is known."""
    png = cv2.imencode(".png", view.image)[1].tobytes()
    return StoredView(png, view.points.astype("<c8").tobytes(), _packed(view, embedder, vector))


def unpacked(view: StoredView) -> View:
    image = cv2.imdecode(np.frombuffer(view.png, "u1"), cv2.IMREAD_COLOR)
    if image is None:
        raise EdgeError(f"the picture of the gallery's view {view.id} is damaged")
    return View(image, np.frombuffer(view.points, "<c8").astype(complex))


def load_vectors(gallery: Gallery, embedder: Embedder, *, cache: bool) -> dict[Person, Array]:
    """Each person's embeddings, by view and variant. Missing ones are made from the pictures."""
    fresh: dict[int, bytes] = {}

    def vectors(view: StoredView) -> Array:
        data = view.vectors
        if data is None:
            data = fresh[view.id] = _packed(unpacked(view), embedder)
        return np.frombuffer(data, "<f4").reshape(VARIANTS, -1)

    people = gallery.views(embedder.key)
    found = {person: np.stack([vectors(view) for view in people[person]]) for person in people}
    if cache and fresh:
        with faults.borne("cache", "the next start will be slower"):
            gallery.cache(fresh, embedder.key)
    return found


def load_memory(gallery: Gallery, embedder: Embedder, *, cache: bool, learning: bool) -> Memory:
    learnt = {
        person: np.stack([np.frombuffer(vector, "<f4") for vector in vectors])
        for person, vectors in (gallery.learnt(embedder.key) if learning else {}).items()
    }
    return Memory(
        load_vectors(gallery, embedder, cache=cache), embedder, learnt, gallery.cautions()
    )


def keep(lesson: Lesson, gallery: Gallery, embedder: Embedder) -> None:
    gallery.learn(lesson.person, lesson.vector.astype("<f4").tobytes(), embedder.key)


def _packed(view: View, embedder: Embedder, vector: Array | None = None) -> bytes:
    return embedder.variants(view, vector).astype("<f4").tobytes()
