"""Find the faces in the training images with the pretrained detector, and cache both.

IMAGES holds one folder for each set in SETS (docs/models.md says where they come from).
"""

import argparse
import pickle
import zlib
from multiprocessing import Pool
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Image
from edge.detect.faces import Face, FaceDetector, distinct
from edge.geometry import Box, Warp, fitted, resized
from edge.nets.cards import read_pack
from edge.recognize.chips import View

# Each set's longest side as cached. Close crops have no surroundings; scenes may have no face.
CLOSE_CROPS = {"utk": 96, "glint": 96, "appa": 128}
PORTRAITS = {"aaf": 176, "celeba": 109, "mtfl": 80}
# Sets of several photos a person: their side, and how many folders deep a person's photos lie.
PEOPLE = {"fiw": (112, 2), "cfp": (128, 1), "rof": (96, 1), "casia": (96, 1), "pins": (112, 1)}
SCENES = {
    "fddb": 448,
    "bioid": 256,
    "coco": 448,
    "voc": 448,
    "negatives": 320,
    "houses": 384,
    "pennfudan": 448,
    "flickr": 400,
}
SETS = CLOSE_CROPS | PORTRAITS | SCENES | {source: side for source, (side, _) in PEOPLE.items()}
HELD_OUT_TENTHS = {"aaf": 1, "celeba": 1, "mtfl": 1, "fiw": 3, "cfp": 4, "appa": 10}
SURE, DOUBTFUL = 0.7, 0.35
VIEW_CHIP_PX = 60


class Labelled(NamedTuple):
    source: str
    name: str
    image: Image
    faces: list[Face]  # those under SURE are neither taught as faces nor as background
    view: View | None  # the main face, cut from the full-size picture

    @property
    def person(self) -> str:
        depth = PEOPLE[self.source][1] if self.source in PEOPLE else 1
        return "/".join([self.source, *self.name.split("/")[:depth]])

    @property
    def family(self) -> str:
        """Only Families in the Wild has more than one person to a family."""
        return self.name.split("/")[0]

    @property
    def held_out(self) -> bool:
        """A fixed share is kept from the embedder, for calibration and evaluation."""
        return zlib.crc32(self.family.encode()) % 10 < HELD_OUT_TENTHS.get(self.source, 0)


def mirrored(face: Face, width: int) -> Face:
    box = face.box._replace(x=width - face.box.x - face.box.w)
    return Face(box, (width - face.points.conj())[[1, 0, 2, 4, 3]], face.score)


def refined(detector: FaceDetector, image: Image, face: Face) -> Face:
    """The mean of a close look and its mirror image, which cancels much of the teacher's error."""
    width = image.shape[1]
    plain = detector.inspect(image, face.box, face.roll)
    flipped = detector.inspect(cv2.flip(image, 1), mirrored(face, width).box, -face.roll)
    if plain is None or flipped is None:
        return face._replace(score=min(face.score, DOUBTFUL))
    flipped = mirrored(flipped, width)
    box = Box(*np.mean([plain.box, flipped.box], axis=0).tolist())
    return Face(box, (plain.points + flipped.points) / 2, (plain.score + flipped.score) / 2)


def label(detector: FaceDetector, source: str, name: str, image: Image) -> Labelled:
    height, width = image.shape[:2]
    close = source in CLOSE_CROPS or source in PEOPLE
    side = 512 if source in SCENES else 96 if close else 128
    reach = max(width, height) * (1.5 if close else 1)
    warp = Warp.centred(complex(width, height) / 2, reach / side, side)
    found = [face.warped(warp) for face in detector.scan(warp.cut(image, side), DOUBTFUL)]
    inside = [face for face in found if face.box.cover(Box(0, 0, width, height)) > 0.4]
    faces = distinct([refined(detector, image, face) for face in inside])
    sure = [face for face in faces if face.score >= SURE]
    main = max(sure, key=lambda face: face.box.size, default=None)
    view = View(image, main.points).cropped(VIEW_CHIP_PX) if main and source not in SCENES else None
    small = resized(image, fitted(width, height, (SETS[source], SETS[source])))
    shrink = Warp(small.shape[1] / width, 0)
    return Labelled(source, name, small, [face.warped(shrink) for face in faces], view)


def label_set(images: Path, teacher: Path, work: Path, source: str) -> None:
    cv2.setNumThreads(1)
    detector = FaceDetector(read_pack(teacher))
    paths = [
        path
        for path in sorted((images / source).rglob("*"))
        # The identity reels are made of LFW's faces on the Houses set's kitchens.
        if path.suffix in (".jpg", ".png", ".pgm")
        and not any(word in str(path.relative_to(images)) for word in ("kitchen", "lfw"))
    ]

    def name(path: Path) -> str:
        return path.relative_to(images / source).as_posix() if source in PEOPLE else path.name

    rows = [
        tuple(label(detector, source, name(path), image))
        for path in paths
        if (image := cv2.imread(str(path))) is not None
    ]
    (work / f"{source}.pickle").write_bytes(pickle.dumps(rows))
    sure = sum(face.score >= SURE for row in rows for face in row[3])
    print(f"{source}: {len(rows)} images, {sure} faces", flush=True)


def load(work: Path, source: str) -> list[Labelled]:
    return [Labelled(*row) for row in pickle.loads((work / f"{source}.pickle").read_bytes())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path)
    parser.add_argument("teacher", type=Path, help="the pulled pack's folder")
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    with Pool() as pool:
        pool.starmap(label_set, [(args.images, args.teacher, args.work, s) for s in SETS], 1)


if __name__ == "__main__":
    main()
