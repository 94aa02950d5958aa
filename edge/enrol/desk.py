"""Enrolment inside a running daemon. Each needs networks of its own, so they take turns."""

import threading
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import cv2
import numpy as np

from edge import heap
from edge.arrays import Image
from edge.enrol.enrolment import Choice, Enrolment, SeveralFaces
from edge.nets.cards import Pack
from edge.node.board import Board
from edge.publish.stills import thumbnail
from edge.recognize.gallery import Gallery, Person


class Desk:
    _turn = threading.Lock()

    def __init__(self, board: Board, pack: Pack) -> None:
        self._gallery, self._pack = Gallery(board.config.state_path), pack

    def __enter__(self) -> "Desk":
        self._turn.acquire()
        heap.trim()
        return self

    def __exit__(self, *_: object) -> None:
        vars(self).pop("enrolment", None)
        heap.trim()
        self._turn.release()

    @cached_property
    def enrolment(self) -> Enrolment:
        return Enrolment(self._gallery, self._pack)

    def enrol(
        self,
        person: Person,
        images: Iterable[Image],
        label: str = "the camera",
        face: Choice = None,
    ) -> dict[str, Any]:
        try:
            (report,) = self.enrolment.enrol({person: [Path(label)]}, lambda _: images, face)
        except SeveralFaces as several:
            return {"faces": [thumbnail(each.view.image) for each in several.faces]}
        return report.summary()


def images_in(file: IO[bytes]) -> Iterator[Image]:
    with ZipFile(file) as pictures:
        for name in pictures.namelist():
            image = cv2.imdecode(np.frombuffer(pictures.read(name), "u1"), cv2.IMREAD_COLOR)
            assert image is not None
            yield image
