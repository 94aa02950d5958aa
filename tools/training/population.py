"""Write an embedder's whitening and cohort, from its embeddings of training faces, sharp and poor.

The cohort is the centres of clusters of faces, so it holds nobody's own template.
"""

import argparse
import dataclasses
from pathlib import Path

import cv2
import numpy as np
from msgspec.structs import replace

from edge.arrays import Array
from edge.nets.cards import Pack, read_pack
from edge.recognize.chips import View
from edge.recognize.cohort import crowding
from edge.recognize.embedder import Embedder, unit
from tools.training.camera import degraded
from tools.training.identities import POINTS, some_faces

FACES, SPARE_FACES = 16_000, 1000  # the spare ones measure the usual crowding
FLOOR = 3.0  # added to each variance, in mean variances: more whitening than this loses names
LANDMARK_ERROR_PX = 0.4
CENTRES, LEAST_FACES, ROUNDS = 1280, 5, 8


def embeddings(pack: Pack, work: Path) -> Array:
    bare = replace(pack.embedder, **dict.fromkeys(pack.embedder.aids, ""))
    embed, rng = Embedder(dataclasses.replace(pack, embedder=bare)), np.random.default_rng(0)
    views = [View(image, POINTS) for image in some_faces(work, FACES)]
    for index in range(0, len(views), 2):
        image, points = views[index].distant()
        error = rng.normal(0, LANDMARK_ERROR_PX, 10).view(complex)
        views[index] = View(degraded(image, rng), points + error)
    return np.array([embed(view) for view in views])


def whitening(vectors: Array) -> Array:
    variances, axes = np.linalg.eigh(np.cov(vectors, rowvar=False))
    gains = (variances / variances.mean() + FLOOR) ** -0.5
    return np.vstack([vectors.mean(0), axes * gains @ axes.T]).astype("f2")


def centres_of(vectors: Array) -> Array:
    """By k-means on the sphere."""
    centres = vectors[:CENTRES]
    for _ in range(ROUNDS):
        nearest, sums = (vectors @ centres.T).argmax(1), np.zeros_like(centres)
        np.add.at(sums, nearest, vectors)
        centres = unit(sums[np.bincount(nearest, minlength=len(sums)) >= LEAST_FACES])
    return centres


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pack", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("out", type=Path, help="the folder for the two files that the card names")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    pack = read_pack(args.pack)
    vectors = embeddings(pack, args.work)
    matrix = whitening(vectors)
    np.save(args.out / pack.embedder.whitening, matrix)
    vectors = unit((vectors - matrix[0]) @ matrix[1:].astype("f4"))
    centres = centres_of(vectors[SPARE_FACES:])
    scale, usual = 127 / abs(centres).max(), np.median(crowding(vectors[:SPARE_FACES], centres))
    rounded = np.rint(centres * scale).astype("i1")
    np.savez(args.out / pack.embedder.cohort, centres=rounded, scale=scale, usual=usual)


if __name__ == "__main__":
    main()
