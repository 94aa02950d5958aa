"""Print a pack's naming thresholds, from simulated visits by people whom no embedder was taught.

A site's people are more alike than people at large, so a gallery and its strangers come from one
portrait set. Half of the galleries are enrolled from a photo, and half from the camera itself.
"""

import argparse
import cmath
import math
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Array
from edge.detect.faces import FaceDetector
from edge.geometry import Warp
from edge.nets.cards import EmbedderCard, read_pack
from edge.recognize.chips import View
from edge.recognize.decision import MAX_VIEWS, MIN_VIEWS, best_match
from edge.recognize.embedder import Embedder
from edge.recognize.gallery import Person
from edge.recognize.memory import Memory
from tools.training.camera import degraded
from tools.training.identities import held_out
from tools.training.label import PORTRAITS, Labelled, load

STRANGERS_NAMED = 0.005
GALLERIES = {1: 120, 5: 40, 20: 12, 50: 6, 200: 2}  # how many are drawn of each size, from each set
SIDE = 80
SECOND_PORTRAIT_COSINE = 0.62  # the sets have no names, and hold some people twice


class Visitor(NamedTuple):
    photo: Array  # the variants of their portrait
    clip: Array  # those of some views from the camera
    visit: Array  # a track's embeddings


def film(row: Labelled, detector: FaceDetector, embed: Embedder, rng: Generator) -> Visitor | None:
    face = max(row.faces, key=lambda face: face.box.size)
    zoom = View(row.image, face.points).chip_span_px / rng.triangular(26, 32, 48)
    light, views = rng.integers(1 << 32), []
    for _ in range(MAX_VIEWS):
        step = zoom * cmath.exp(complex(*rng.normal(0, 0.04, 2)))
        warp = Warp.centred(face.box.centre + complex(*rng.normal(0, 2 * zoom, 2)), step, SIDE)
        image = degraded(warp.cut(row.image, SIDE), np.random.default_rng(light))
        expected = face.warped(warp.inverse)
        if seen := detector.inspect(image, expected.box, expected.roll):
            views.append(View(image, seen.points))
    if len(views) < MIN_VIEWS or row.view is None:
        return None
    visit = np.array([embed(view, mirror=index % 2 == 1) for index, view in enumerate(views)])
    return Visitor(embed.variants(row.view), visit[::2], visit)


def strength(memory: Memory, visit: Array) -> float:
    """The highest that a visit reaches at any moment."""
    rough = float(memory.potentials(visit).max())
    if rough < 0.25:  # far under any threshold
        return rough
    return max(best_match(memory, visit[:n]).strength for n in range(MIN_VIEWS, len(visit) + 1))


def stranger_strengths(
    visitors: list[Visitor], size: int, card: EmbedderCard, rng: Generator
) -> list[float]:
    found = []
    for draw in range(GALLERIES[size]):
        order = [visitors[index] for index in rng.permutation(len(visitors))]
        views = [visitor.clip if draw % 2 else visitor.photo for visitor in order[:size]]
        memory = Memory({Person(str(i), str(i)): each for i, each in enumerate(views)}, card)
        enrolled = np.array([visitor.photo[0] for visitor in order[:size]])
        others = [v for v in order[size:] if (enrolled @ v.photo[0]).max() < SECOND_PORTRAIT_COSINE]
        found += [strength(memory, stranger.visit) for stranger in others]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pack", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    pack, rng = read_pack(args.pack), np.random.default_rng(0)
    detector, embed = FaceDetector(pack), Embedder(pack)
    sets = {}
    for source in PORTRAITS:
        rows = [row for row in load(args.work, source) if row.view and held_out(row)]
        sets[source] = [each for row in rows if (each := film(row, detector, embed, rng))]
    print({source: len(visitors) for source, visitors in sets.items()})
    for size in GALLERIES:
        found = [stranger_strengths(each, size, pack.embedder, rng) for each in sets.values()]
        threshold, looser = np.quantile(
            np.concatenate(found), 1 - STRANGERS_NAMED * np.array([1, 4])
        )
        by_set = [round(float(np.quantile(each, 1 - STRANGERS_NAMED)), 3) for each in found]
        spread = (threshold - looser) / math.log(4)
        print(f"{size} enrolled: threshold {threshold:.3f} {by_set}, stranger_spread {spread:.3f}")


if __name__ == "__main__":
    main()
