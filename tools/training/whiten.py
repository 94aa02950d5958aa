"""Write an embedder's whitening, from its embeddings of the training faces, sharp and poor.

Raw embeddings spend much of their length on traits that many people share, so strangers of one age
and origin look alike. Whitening evens that out, and lets one threshold serve every group.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from edge.nets.cards import read_pack
from edge.recognize.chips import View
from tools.training.camera import degraded
from tools.training.identities import POINTS, raw_embedder

FACES = 6000
FLOOR = 0.3  # added to each variance, in mean variances
LANDMARK_ERROR_PX = 0.4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pack", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("out", type=Path, help="the .npy file that the card names")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    embed, rng = raw_embedder(read_pack(args.pack)), np.random.default_rng(0)
    faces = np.load(args.work / "faces.npy", mmap_mode="r")
    chosen = rng.choice(int((args.work / "real_faces.txt").read_text()), (FACES, 2), replace=False)
    vectors = []
    for sharp, poor in chosen:
        image, points = View(faces[poor], POINTS).distant()
        points = points + rng.normal(0, LANDMARK_ERROR_PX, 10).view(complex)
        vectors += [embed(View(faces[sharp], POINTS)), embed(View(degraded(image, rng), points))]
    variances, axes = np.linalg.eigh(np.cov(vectors, rowvar=False))
    gains = (variances / variances.mean() + FLOOR) ** -0.5
    np.save(args.out, np.vstack([np.mean(vectors, 0), axes * gains @ axes.T]).astype("f2"))


if __name__ == "__main__":
    main()
