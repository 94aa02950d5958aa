"""Print a pack's rank-1 and mAP on Market-1501, by its single-query protocol."""

import argparse
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Array
from edge.nets.cards import choose_pack
from edge.track.clothes import BodyEmbedder

JUNK = -1


def retrieval(likeness: Array, same: Array, ignored: Array) -> tuple[float, float]:
    """Rank-1 and mAP. Each matrix has a row for each query, and a column for each candidate."""
    firsts, precisions = [], []
    for row, right, skip in zip(likeness, same, ignored, strict=True):
        ranks = 1 + np.flatnonzero(right[~skip][np.argsort(-row[~skip])])
        if len(ranks):
            firsts.append(ranks[0] == 1)
            precisions.append(np.mean(np.arange(1, len(ranks) + 1) / ranks))
    return float(np.mean(firsts)), float(np.mean(precisions))


def _embedded(embed: BodyEmbedder, folder: Path) -> tuple[Array, Array, Array]:
    paths = sorted(folder.glob("*.jpg"))
    people, cameras = np.array(
        [path.name.replace("c", "").split("s")[0].split("_") for path in paths], int
    ).T
    return np.array([embed(cv2.imread(str(path))) for path in paths]), people, cameras


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("market", type=Path, help="the folder with query and bounding_box_test")
    parser.add_argument("--models", default="bundled", help="a pack's folder")
    args = parser.parse_args()
    embed = BodyEmbedder(choose_pack(args.models, Path()))
    queries, who, where = _embedded(embed, args.market / "query")
    candidates, people, cameras = _embedded(embed, args.market / "bounding_box_test")
    same = who[:, None] == people
    ignored = (same & (where[:, None] == cameras)) | (people == JUNK)
    rank_1, mean_ap = retrieval(queries @ candidates.T, same, ignored)
    print(f"{embed.card.name}: rank-1 {rank_1:.1%}, mAP {mean_ap:.1%}")


if __name__ == "__main__":
    main()
