"""Small labelled scenes for the detector: crops of real ones, with heads and clutter pasted in."""

import cmath
import math
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Array, Image
from edge.detect.faces import Face
from edge.geometry import Box, Warp
from edge.recognize.chips import View
from tools.training.camera import degraded, log_uniform
from tools.training.label import PORTRAITS, SCENES, SURE, Labelled, load, mirrored

SIDE = 96
SMALLEST_FACE_PX, LARGEST_FACE_PX = 8, 80
# How often each kind of head is pasted. Turned ones are rare in the sets, and common on camera.
HEAD_SHARES = {
    "utk": 0.1,
    "aaf": 0.08,
    "celeba": 0.12,
    "mtfl": 0.2,
    "turned": 0.25,
    "profile": 0.25,
}
BACKDROPS = ("voc", "voc", "coco", "flickr", "negatives", "houses", "houses", "fddb")
TURNED, PROFILE = 0.5, 1.1
_AXIS = np.linspace(-1, 1, 48)
_OVAL = np.hypot(_AXIS, _AXIS[:, None])
_SQUARE = np.maximum(abs(_AXIS), abs(_AXIS[:, None]))
_MASKS = [
    np.clip((1 - shape) / feather, 0, 1).astype("f4")
    for shape, feather in ((_OVAL, 0.08), (_OVAL, 0.2), (_OVAL, 0.3), (_SQUARE, 0.06))
]


class SceneMaker:
    def __init__(self, work: Path) -> None:
        sets = {source: load(work, source) for source in (*SCENES, *PORTRAITS, "utk", "glint")}
        for source in ("cfp", "fiw"):  # for their turned heads
            sets[source] = [row for row in load(work, source) if not row.held_out]
        sure = [
            (row, face, abs(View(row.image, face.points).turn))
            for rows in sets.values()
            for row in rows
            for face in row.faces
            if face.score >= SURE and face.box.size >= 14
        ]
        heads = defaultdict(list)
        for row, face, turn in sure:
            kind = "profile" if turn > PROFILE else "turned" if turn > TURNED else row.source
            heads[kind].append((row, face))
        self._heads = [heads[kind] for kind in HEAD_SHARES]
        self._peopled = [
            (row, face)
            for row, face, turn in sure
            if row.source in SCENES
            for _ in range(1 + 3 * (turn > TURNED) + 2 * (row.source not in ("fddb", "bioid")))
        ]
        self._backdrops = [row for source in BACKDROPS for row in sets[source]]

    def __call__(self, rng: Generator) -> tuple[Image, list[Face]]:
        """A picture and its faces. A third are enlarged, as the detector's close looks are."""
        side = SIDE if rng.random() < 0.67 else round(SIDE / log_uniform(rng, 1, 3.5))
        largest = LARGEST_FACE_PX * side / SIDE
        size = log_uniform(rng, SMALLEST_FACE_PX, largest)
        if rng.random() < 0.4:
            size = max(rng.uniform(0.3, 0.55) * side, SMALLEST_FACE_PX)
        kind = rng.random()
        if kind < 0.28:
            row, face = self._peopled[rng.integers(len(self._peopled))]
            size = size if kind > 0.02 else largest * rng.uniform(1.4, 2.5)
            image, faces = _crop(row, face.box.centre, face.box.size / size, side, rng, 0.42)
        else:
            image, faces = self._backdrop(side, rng)
            for _ in range(rng.integers(0, 3)):
                self._clutter(image, faces, _anywhere(side, log_uniform(rng, 16, 110), rng), rng)
            for _ in range(0 if kind > 0.76 else 1 + rng.integers(3) * (size < side / 4)):
                self._paste_head(image, faces, size * rng.uniform(0.9, 1.1), rng)
        for face in faces[:]:
            if face.score >= SURE and face.box.size > 16 and rng.random() < 0.25:
                aside = cmath.rect(face.box.size * rng.uniform(0.55, 0.9), rng.uniform(0, math.tau))
                cover = Box.around(face.box.centre + aside, *face.box.size * rng.uniform(1, 1.5, 2))
                self._clutter(image, faces, cover, rng)
        if rng.random() < 0.5:
            image, faces = cv2.flip(image, 1), [mirrored(face, side) for face in faces]
        image = cv2.resize(degraded(image, rng, min(max(1, size / 20), 4)), (SIDE, SIDE))
        return image, [face.warped(Warp(SIDE / side, 0)) for face in faces]

    def _backdrop(self, side: int, rng: Generator) -> tuple[Image, list[Face]]:
        row = self._backdrops[rng.integers(len(self._backdrops))]
        height, width = row.image.shape[:2]
        centre = complex(width * rng.uniform(0.1, 0.9), height * rng.uniform(0.1, 0.9))
        return _crop(row, centre, log_uniform(rng, 0.5, 3.2) * SIDE / side, side, rng, 0)

    def _clutter(self, image: Image, faces: list[Face], box: Box, rng: Generator) -> None:
        """Paste a patch with no face in it, so that a pasted edge is no sign of a face."""
        patch, inside = self._backdrop(len(image), rng)
        if not any(face.box.shared_area(box) for face in inside):
            _blend(image, faces, patch, box, rng)

    def _paste_head(self, image: Image, faces: list[Face], size: float, rng: Generator) -> None:
        pool = self._heads[rng.choice(len(self._heads), p=list(HEAD_SHARES.values()))]
        row, main = pool[rng.integers(len(pool))]
        size = min(size, 2.5 * main.box.size)
        patch, inside = _crop(row, main.box.centre, main.box.size / size, len(image), rng, 0.42)
        head = inside[[face is main for face in row.faces].index(True)]
        roomy = row.source in SCENES or row.source in PORTRAITS
        room = rng.uniform(1.4, 2.8) if roomy else rng.uniform(1.3, 1.6)
        region = Box.around(head.box.centre, head.box.w * room, head.box.h * room)
        _blend(image, faces, patch, region, rng)
        faces += [f if f is head else f._replace(score=0) for f in inside if f.box.cover(region)]


def _anywhere(side: int, size: float, rng: Generator) -> Box:
    size *= side / SIDE
    return Box.around(complex(*rng.uniform(0, side, 2)), size * 0.8, size)


def _crop(
    row: Labelled, centre: complex, zoom: float, side: int, rng: Generator, drift: float
) -> tuple[Image, list[Face]]:
    step = cmath.rect(zoom, rng.normal(0, 0.5 if rng.random() < 0.25 else 0.12))
    warp = Warp.centred(centre + step * side * complex(*rng.uniform(-drift, drift, 2)), step, side)
    return warp.cut(row.image, side), [face.warped(warp.inverse) for face in row.faces]


def _blend(image: Image, faces: list[Face], patch: Image, box: Box, rng: Generator) -> None:
    """Lay `patch` over `image` inside `box`. Faces that it mostly hides become doubtful."""
    shape = _MASKS[rng.integers(len(_MASKS))]
    place: Array = np.array([[box.w / len(shape), 0, box.x], [0, box.h / len(shape), box.y]])
    mask = cv2.warpAffine(shape, place, image.shape[:2])
    image[:] = cv2.blendLinear(patch, image, mask, 1 - mask)
    for index, face in enumerate(faces):
        if face.box.shared_area(box) > 0.62 * face.box.w * face.box.h:
            faces[index] = face._replace(score=0)
