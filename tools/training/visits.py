"""Simulated visits: a portrait turns and sways before a small, cheap camera for two seconds.

The pack's own detector finds the landmarks in each frame, so the views err as the daemon's do.
Filming is slow, so its results are kept in WORK, for each pack.
"""

import argparse
import cmath
import pickle
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Array
from edge.detect.faces import FaceDetector
from edge.geometry import Box, Warp
from edge.nets.cards import Pack, read_pack, sha256
from edge.recognize.chips import MAX_TURN, MIN_CHIP_SPAN_PX, TEMPLATE, VIEW_MARGIN, View
from edge.recognize.embedder import Embedder
from edge.recognize.evidence import Evidence, Summary, view_weight
from edge.recognize.identity import BURST_VIEWS
from edge.recognize.quality import Signs
from tools.training.camera import compressed, exposed
from tools.training.label import Labelled, load
from tools.training.turning import Turn

EYES_IN_CHIPS = abs(TEMPLATE[1] - TEMPLATE[0])
CHIP_PX = 68  # in the portrait that is filmed: 25 px between the eyes
SIDE = round(CHIP_PX * (1 + 2 * VIEW_MARGIN))
POINTS = (TEMPLATE + VIEW_MARGIN * (1 + 1j)) * CHIP_PX
TURN_STEP, YAW_SD, PITCH_SD = 0.05, 0.14, 0.08  # radians
ENROLLED_PHOTOS = 3
# For each set, the most people, and the most visits by each.
CASTS = {"fiw": (1200, 1), "cfp": (200, 4), "aaf": (500, 1), "celeba": (500, 1), "mtfl": (300, 1)}
_AXIS = np.linspace(-0.75, 0.75, SIDE)  # in chip sides
# Many photos are cropped to the face, so only an oval of each is filmed.
_HEAD = np.clip((1 - np.hypot(_AXIS / 0.56, (_AXIS[:, None] - 0.02) / 0.68)) / 0.1, 0, 1)[..., None]
T = TypeVar("T")


class Visit(NamedTuple):
    raw: Array  # an embedding for each view, as the network gave it
    signs: list[Signs]


class Subject(NamedTuple):
    person: str
    family: str
    photos: Array  # the raw variants of each photo to enrol
    visits: list[Visit]  # filmed from other photos, if the person has any


def cast(studio: "Studio", source: str) -> list[Subject]:
    """The held-out people of one set."""
    most, visits = CASTS[source]
    return studio.kept(
        source, lambda: [studio.subject(p, visits) for p in people_in(studio.work, source)[:most]]
    )


@cache
def _turn(yaw: int, pitch: int) -> Turn:
    return Turn(POINTS, SIDE, yaw * TURN_STEP, pitch * TURN_STEP)


def filmed(
    row: Labelled, detector: FaceDetector, rng: Generator, eyes_px: float | None = None
) -> list[tuple[View, float]]:
    """The usable views, with the detector's scores. By default the eyes are 10 to 18 px apart."""
    face = max(row.faces, key=lambda face: face.box.size)
    portrait = View(row.image, face.points).cropped(CHIP_PX).image
    behind = cv2.resize(rng.uniform(10, 200, (5, 5, 1)) + rng.uniform(0, 40, 3), (SIDE, SIDE))
    portrait = (portrait * _HEAD + behind * (1 - _HEAD)).astype("u1")
    span_px = (eyes_px or rng.triangular(9.5, 12, 18)) / EYES_IN_CHIPS
    side, light = 16 * round(span_px / 8), rng.integers(1 << 32)
    poses = np.linspace(*rng.normal(0, 1, (2, 2)).clip(-2, 2), BURST_VIEWS) * (YAW_SD, PITCH_SD)
    images, boxes = [], []
    for pose in np.rint(poses / TURN_STEP).astype(int).tolist():
        step = CHIP_PX / span_px * cmath.exp(complex(*rng.normal(0, 0.03, 2)))
        warp = Warp.centred(POINTS[2] + complex(*rng.normal(0, 3, 2)), step, side)
        image = warp.cut(_turn(*pose)(portrait), side)
        images.append(exposed(image, np.random.default_rng(light), rng))
        centre = warp.inward(POINTS[2] - 0.1j * CHIP_PX)
        boxes.append(Box.around(centre, 0.8 * span_px, span_px))
    views = []
    for image, box in zip(compressed(images, int(rng.integers(18, 29))), boxes, strict=True):
        if (seen := detector.inspect(image, box)) and seen.score >= detector.card.start_score:
            view = View(image, seen.points)
            if view.chip_span_px >= MIN_CHIP_SPAN_PX and abs(view.turn) <= MAX_TURN:
                views.append((view, seen.score))
    return views


class Studio:
    def __init__(self, pack: Pack, work: Path) -> None:
        self.pack, self.work = pack, work
        self.detector, self.embedder = FaceDetector(pack), Embedder(pack)

    def visit(self, row: Labelled, take: int = 0, eyes_px: float | None = None) -> Visit:
        rng = np.random.default_rng([zlib.crc32(row.name.encode()), take])
        views = filmed(row, self.detector, rng, eyes_px)
        raw = [self.embedder.raw(view, mirror=i % 2 == 1) for i, (view, _) in enumerate(views)]
        return Visit(np.array(raw), [Signs.of(*each) for each in views])

    def subject(self, rows: list[Labelled], visits: int, eyes_px: float | None = None) -> Subject:
        """`rows` are one person's photos. Someone with only one is filmed from it."""
        enrolled = rows[: min(ENROLLED_PHOTOS, max(len(rows) - 1, 1))]
        embed, portraits = self.embedder, [row.view for row in enrolled if row.view]
        photos = np.array([[embed.raw(view), *embed.raw_distant(view)] for view in portraits])
        films = [self.visit(row, 0, eyes_px) for row in (rows[len(enrolled) :] or rows)[:visits]]
        return Subject(rows[0].person, rows[0].family, photos, films)

    def summaries(self, visit: Visit) -> list[Summary]:
        """The daemon's evidence after each view."""
        evidence, found = Evidence(), []
        for raw, signs in zip(*visit, strict=True):
            weight = view_weight(self.embedder.quality, signs, raw)
            evidence.add(self.embedder.whitened(raw), weight)
            found.append(evidence.summary())
        return found

    def kept(self, title: str, make: Callable[[], T]) -> T:
        key = sha256(f"{self.pack.detector.sha256}{self.embedder.source}".encode())
        path = self.work / f"visits-{key[:8]}-{title}.pickle"
        if not path.exists():
            path.write_bytes(pickle.dumps(make()))
        made: T = pickle.loads(path.read_bytes())
        return made


def people_in(work: Path, source: str, *, held_out: bool = True) -> list[list[Labelled]]:
    """Each person's usable photos, in a fixed but shuffled order."""
    people = defaultdict(list)
    for row in _shuffled(load(work, source)):
        if row.view and row.held_out == held_out and abs(row.view.turn) <= MAX_TURN:
            people[row.person].append(row)
    return list(people.values())


def _shuffled(rows: Iterable[Labelled]) -> list[Labelled]:
    return sorted(rows, key=lambda row: zlib.adler32(sha256(row.name.encode()).encode()))


def studio_from(parser: argparse.ArgumentParser, **paths: str) -> tuple[Studio, argparse.Namespace]:
    """Reads the command line: a pack, WORK, and any further paths, given with their help."""
    folders = {"pack": "a folder of cards", "work": "the folder that tools.training.label filled"}
    for name, text in (folders | paths).items():
        parser.add_argument(name, type=Path, help=text)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    return Studio(read_pack(args.pack), args.work), args
