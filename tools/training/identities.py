"""Give each training face the teacher's embedding, and invent more faces by blending pairs."""

import argparse
import zlib
from multiprocessing import Pool
from pathlib import Path

import cv2
import numpy as np
from msgspec.structs import replace
from numpy.random import Generator

from edge.arrays import Array, Image
from edge.geometry import Warp
from edge.nets.cards import Pack, read_pack
from edge.recognize.chips import TEMPLATE, VIEW_MARGIN, View
from edge.recognize.embedder import Embedder
from tools.training.label import PORTRAITS, VIEW_CHIP_PX, Labelled, load

MARGIN_PX = round(VIEW_CHIP_PX * VIEW_MARGIN)
SIDE = VIEW_CHIP_PX + 2 * MARGIN_PX
POINTS = TEMPLATE * VIEW_CHIP_PX + complex(MARGIN_PX, MARGIN_PX)
MIN_TEACHER_SPAN_PX = 36  # smaller faces are too vague for the teacher
_GRID = np.dstack(np.meshgrid(*[np.arange(SIDE, dtype="f4")] * 2))


def held_out(row: Labelled) -> bool:
    """A fixed share of the portraits is kept from the embedder, as strangers for calibration."""
    return row.source in PORTRAITS and zlib.crc32(row.name.encode()) % 10 == 0


def real_views(work: Path) -> list[View]:
    views = []
    for source in ("utk", "glint", *PORTRAITS):
        rows = load(work, source)[:: 2 if source == "glint" else 1]  # it has only 24 people
        for row in rows:
            size = max((face.box.size for face in row.faces), default=0)
            if row.view and not held_out(row) and 1.1 * size >= MIN_TEACHER_SPAN_PX:
                views.append(row.view)
    return sorted(views, key=lambda view: view.turn)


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


def raw_embedder(pack: Pack) -> Embedder:
    return Embedder(Pack(pack.folder, pack.detector, replace(pack.embedder, whitening="")))


def embed_range(teacher: Path, work: Path, start: int, stop: int) -> None:
    embed = raw_embedder(read_pack(teacher))
    images = np.load(work / "faces.npy", mmap_mode="r")
    vectors = np.load(work / "embeddings.npy", mmap_mode="r+")
    for index in range(start, stop):
        vectors[index] = embed(View(images[index], POINTS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("teacher", type=Path, help="the pulled pack's folder")
    parser.add_argument("work", type=Path)
    parser.add_argument("--blends", type=int, default=140_000)
    args = parser.parse_args()
    cv2.setNumThreads(1)  # its thread pool would not survive the fork below
    views, rng = real_views(args.work), np.random.default_rng(0)
    count = len(views) + args.blends
    create = np.lib.format.open_memmap
    images = create(args.work / "faces.npy", "w+", "u1", (count, SIDE, SIDE, 3))
    create(args.work / "embeddings.npy", "w+", "f4", (count, 256))
    for index, view in enumerate(views):
        images[index] = view.image
    for index in range(len(views), count):
        first = int(rng.integers(len(views)))
        second = np.clip(first + rng.integers(-1500, 1500), 0, len(views) - 1)  # turned alike
        images[index] = blended(views[first], views[second], rng)
    images.flush()
    (args.work / "real_faces.txt").write_text(str(len(views)))
    print(f"{len(views)} real faces, {args.blends} blends", flush=True)
    spans = [(args.teacher, args.work, at, min(at + 5000, count)) for at in range(0, count, 5000)]
    with Pool() as pool:
        pool.starmap(embed_range, spans, 1)


if __name__ == "__main__":
    main()
