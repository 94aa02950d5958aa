"""Give each training face the teacher's answers, and invent more faces by blending pairs."""

import argparse
from multiprocessing import Pool
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Array, Image
from edge.geometry import Warp
from edge.nets.cards import read_pack
from edge.recognize.chips import TEMPLATE, VIEW_MARGIN, View
from tools.training.label import PEOPLE, PORTRAITS, VIEW_CHIP_PX, Labelled, load
from tools.training.teacher import LAYERS_SHAPE, Teacher

MARGIN_PX = round(VIEW_CHIP_PX * VIEW_MARGIN)
SIDE = VIEW_CHIP_PX + 2 * MARGIN_PX
POINTS = TEMPLATE * VIEW_CHIP_PX + complex(MARGIN_PX, MARGIN_PX)
MIN_TEACHER_SPAN_PX = 36  # smaller faces are too vague for the teacher
SOURCES = ("utk", "glint", *PORTRAITS, *PEOPLE)
BLEND = [("image", "u1", (SIDE, SIDE, 3)), ("embedding", "f4", 256), ("turn", "f4")]
REAL = [*BLEND, ("person", "i4"), ("layers", "f2", LAYERS_SHAPE)]
_GRID = np.dstack(np.meshgrid(*[np.arange(SIDE, dtype="f4")] * 2))


def teachable(work: Path, source: str) -> list[Labelled]:
    return [
        row
        for row in load(work, source)[:: 2 if source == "glint" else 1]  # it has only 24 people
        if row.view
        and not row.held_out
        and 1.1 * max(face.box.size for face in row.faces) >= MIN_TEACHER_SPAN_PX
    ]


def taught(work: Path, kind: str) -> list[Array]:
    """The tables of "real" faces or of "blends", left on the disk."""
    return [np.load(path, mmap_mode="r") for path in sorted(work.glob(f"{kind}-*.npy"))]


def some_faces(work: Path, count: int) -> list[Image]:
    """Real faces, a person at most once."""
    images = [
        table["image"][index]
        for table in taught(work, "real")
        for index in np.unique(table["person"], return_index=True)[1]
    ]
    return [np.array(images[i]) for i in np.random.default_rng(0).permutation(len(images))[:count]]


def blended(a: View, b: View, rng: Generator) -> Image:
    """Parts of two faces, a little reshaped: to the teacher, somebody else."""

    def smooth(cells: int, channels: int) -> Array:
        noise = rng.standard_normal((cells, cells, channels), dtype="f4")
        return cv2.resize(noise, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)

    other = Warp.fit(a.points, b.points).cut(b.image, SIDE, cv2.INTER_CUBIC).astype("f4")
    middle = np.s_[SIDE // 3 : 3 * SIDE // 4, SIDE // 3 : 2 * SIDE // 3]
    other *= (a.image[middle].mean((0, 1)) + 4) / (other[middle].mean((0, 1)) + 4)
    field = smooth(int(rng.integers(4, 8)), 1)
    share = 1 / (1 + np.exp(-rng.uniform(0.5, 3) * (field + field[:, ::-1])))[..., None]
    shift = smooth(7, 2)
    shift = (shift + shift[:, ::-1] * np.array([-1, 1], "f4")) * 0.65
    mixed = np.clip(a.image * share + other * (1 - share), 0, 255).astype("u1")
    x, y = cv2.split(_GRID + shift)
    return cv2.remap(mixed, x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def teach_real(pack: Path, work: Path, source: str) -> None:
    teacher, rows = Teacher(read_pack(pack)), teachable(work, source)
    people = np.unique([row.person for row in rows], return_inverse=True)[1]
    table = np.zeros(len(rows), REAL)
    for index, row in enumerate(rows):
        assert row.view
        embedding, layers = teacher(row.view)
        table[index] = row.view.image, embedding, row.view.turn, people[index], layers
    np.save(work / f"real-{source}.npy", table)
    print(f"{source}: {len(rows)} faces of {people.max() + 1} people", flush=True)


def teach_blends(pack: Path, work: Path, source: str, count: int) -> None:
    teacher, rng = Teacher(read_pack(pack)), np.random.default_rng(0)
    views = sorted((row.view for row in teachable(work, source) if row.view), key=lambda v: v.turn)
    table, reach = np.zeros(count, BLEND), len(views) // 30
    for index, first in enumerate(rng.integers(len(views), size=count)):
        second = np.clip(first + rng.integers(-reach, reach), 0, len(views) - 1)  # turned alike
        image = blended(views[first], views[second], rng)
        table[index] = image, teacher(View(image, POINTS))[0], views[first].turn
    np.save(work / f"blends-{source}.npy", table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("teacher", type=Path, help="the pulled pack's folder")
    parser.add_argument("work", type=Path)
    parser.add_argument("--blends", type=int, default=35_000, help="from each of four sets")
    args = parser.parse_args()
    cv2.setNumThreads(1)  # its thread pool would not survive the fork below
    given = args.teacher, args.work
    with Pool() as pool:
        pool.starmap(teach_real, [(*given, source) for source in SOURCES], 1)
        pool.starmap(teach_blends, [(*given, s, args.blends) for s in ("utk", *PORTRAITS)], 1)


if __name__ == "__main__":
    main()
