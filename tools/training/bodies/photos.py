"""Pack the person detector's photos and cut-out people into a few small files.

IMAGES holds one folder for each set (docs/models.md says where they come from).
"""

import argparse
import pickle
import re
from collections.abc import Iterator
from multiprocessing import Pool
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Image
from edge.geometry import fitted

SURE, DOUBTFUL = 1.0, 0.5  # a doubtful box is taught neither as a person nor as background
CUTOUT_PX = 200


class Source(NamedTuple):
    pattern: str  # of paths in IMAGES
    side_px: int
    every: int  # video frames are thinned
    share: float  # of the tiles in training


SOURCES = {
    "open-images": Source(r"humans/.*/[0-9a-f]{16}_jpg", 320, 1, 0.12),
    "coco": Source(r"humans/.*/\d{12}_jpg|coco/images/", 352, 1, 0.15),
    "web": Source(r"humans/.*/[0-9a-f]{40}", 224, 1, 0.02),
    "streets": Source(r"humans/.*/(img_|\w+_all_data)|pennfudan/PNG", 384, 1, 0.12),
    "meetings": Source(r"humans/.*human_tracking", 288, 12, 0.005),
    "offices": Source(r"offices/images/", 320, 6, 0.03),
    "cctv": Source(r"cctv/human", 384, 1, 0.07),
    "thermal": Source(r"thermal/", 384, 1, 0.005),
    "voc": Source(r"voc/|vocseg/JPEG", 352, 1, 0.11),
    "flickr": Source(r"flickr/", 304, 1, 0.2),
    "sports": Source(r"lsp/", 208, 4, 0.03),
    "fddb": Source(r"fddb/", 224, 2, 0.03),
    "houses": Source(r"houses/(?!.*kitchen)", 304, 1, 0.05),
    "negatives": Source(r"negatives/", 288, 2, 0.04),
}


def encoded(image: Image, side_px: int, quality: int = 55) -> bytes:
    size = fitted(image.shape[1], image.shape[0], (side_px, side_px))
    small = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".webp", small, [cv2.IMWRITE_WEBP_QUALITY, quality])[1].tobytes()


def decoded(data: bytes) -> Image:
    return np.asarray(cv2.imdecode(np.frombuffer(data, "u1"), cv2.IMREAD_UNCHANGED))


def load(work: Path, name: str) -> list[bytes]:
    packed: list[bytes] = pickle.loads((work / f"bodies/{name}.pickle").read_bytes())
    return packed


def paths_of(images: Path, source: Source) -> list[Path]:
    # One of the copies that a photo's uploader made of it will do.
    paths = {
        path.name.split(".rf.")[0] if ".rf." in path.name else str(path): path
        for folder in re.findall(r"(?:^|\|)([a-z]+)/", source.pattern)
        for path in sorted((images / folder).rglob("*.[jp][pn]g"))
        if re.match(source.pattern, path.relative_to(images).as_posix())
    }
    return list(paths.values())[:: source.every]


def _masked(images: Path) -> Iterator[tuple[Path, Image]]:
    from scipy.io import loadmat

    for path in sorted(images.glob("ccp/annotations/pixel-level/*.mat")):
        yield images / f"ccp/photos/{path.stem}.jpg", loadmat(path)["groundtruth"] > 0
    for path in sorted(images.glob("pennfudan/PedMasks/*.png")):
        people = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        for person in np.unique(people)[1:].tolist() * 3:  # they are seen from every side
            yield images / f"pennfudan/PNGImages/{path.stem[:-5]}.png", people == person


def _cutouts(images: Path) -> Iterator[bytes]:
    for path, mask in _masked(images):
        alpha = mask.astype("u1") * 255
        x, y, w, h = cv2.boundingRect(alpha)
        if h > 2 * w or (h > 1.5 * w and mask.sum() > 0.35 * w * h):
            cutout = np.dstack([cv2.imread(str(path)), alpha])[y : y + h, x : x + w]
            yield encoded(cutout, CUTOUT_PX, 70)


def _pack(images: Path, work: Path, name: str) -> None:
    cv2.setNumThreads(1)
    if name == "cutouts":
        packed = list(_cutouts(images))
    elif name == "passers":
        paths = sorted(images.glob("cuhk/labeled/train/*.jpg"))[::2]
        packed = [encoded(cv2.imread(str(path)), 96, 70) for path in paths]
    else:
        source = SOURCES[name]
        packed = [encoded(cv2.imread(str(p)), source.side_px) for p in paths_of(images, source)]
    (work / f"bodies/{name}.pickle").write_bytes(pickle.dumps(packed))
    print(f"{name}: {len(packed)} pictures, {sum(map(len, packed)) >> 20} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    (args.work / "bodies").mkdir(parents=True, exist_ok=True)
    with Pool() as pool:
        names = ("cutouts", "passers", *SOURCES)
        pool.starmap(_pack, [(args.images, args.work, name) for name in names], 1)


if __name__ == "__main__":
    main()
