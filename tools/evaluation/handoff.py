"""Hand-offs between three cameras, on scenes composed from Market-1501's test crops.

Each scene camera shows a person as one of Market's real cameras saw them. The real detector,
tracker and journeys run; only the broker is left out. Three in ten visitors pass one camera alone.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count, pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Image
from edge.assembly import assemble
from edge.capture.frame import Frame
from edge.config import Config
from edge.demo import scene
from edge.fleet.handoff import Handoff
from edge.fleet.journeys import Journeys
from edge.nets.cards import Pack, choose_pack
from edge.node.board import Board
from tools.evaluation.tables import print_table

FPS, SIZE, CROP_PX = 10, (320, 240), (56, 112)
PASSAGE_S, ARRIVALS_S, WALK_S = 4.0, 6.0, (3, 15)
CROPS_SHOWN, ALONE_SHARE = 4, 0.3


class Passage(NamedTuple):
    person: str
    camera: int
    start_s: float
    lane: int
    crops: list[Image]

    def corner(self, time_s: float) -> tuple[int, int]:
        share = (time_s - self.start_s) / PASSAGE_S
        return round(
            (SIZE[0] - CROP_PX[0]) * (1 - share if self.lane else share)
        ), 4 + 120 * self.lane


def plan(market: Path, people: slice) -> list[Passage]:
    files: defaultdict[str, defaultdict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path in sorted((market / "bounding_box_test").glob("[01]*.jpg")):
        files[path.name[:4]][path.name[5:7]].append(path)
    rng, passages, free_s = np.random.default_rng(0), [], np.zeros((3, 2))
    chosen = [id for id in files if id != "0000" and len(files[id]) >= 3][people]
    for index, person in enumerate(chosen):
        time_s, views = index * ARRIVALS_S, rng.permutation(sorted(files[person]))
        for camera, view in zip(
            rng.permutation(3)[: 1 if rng.random() < ALONE_SHARE else 3], views, strict=False
        ):
            crops = [
                cv2.resize(cv2.imread(str(p)), CROP_PX) for p in files[person][view][:CROPS_SHOWN]
            ]
            passages.append(Passage(person, int(camera), time_s, 0, crops))
            time_s += PASSAGE_S + rng.uniform(*WALK_S)
    placed, delays = [], defaultdict(float)
    for each in sorted(passages, key=lambda each: each.start_s):
        lane = int(free_s[each.camera].argmin())
        start_s = max(each.start_s + delays[each.person], free_s[each.camera, lane])
        delays[each.person], free_s[each.camera, lane] = (
            start_s - each.start_s,
            start_s + PASSAGE_S + 2,
        )
        placed.append(each._replace(start_s=start_s, lane=lane))
    return placed


def film(passages: list[Passage], duration_s: float) -> Iterator[tuple[Frame, list[Passage]]]:
    room = next(scene.pictures([], 1, SIZE, 1))
    for index in range(round(duration_s * FPS)):
        image, time_s = room.copy(), index / FPS
        shown = [each for each in passages if 0 <= time_s - each.start_s < PASSAGE_S]
        for each in shown:
            (x, y), share = each.corner(time_s), (time_s - each.start_s) / PASSAGE_S
            image[y : y + CROP_PX[1], x : x + CROP_PX[0]] = each.crops[int(share * len(each.crops))]
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        yield Frame(index, time_s, 1.8e9 + time_s, grey, SIZE, image.view), shown


def follow(passages: list[Passage], pack: Pack) -> dict[int, str]:
    """The journey of each passage's longest track, by the passage's `id`."""
    duration_s = max(each.start_s for each in passages) + PASSAGE_S + 3
    nodes, frames, journeys = [], Counter(), {}
    with tempfile.TemporaryDirectory() as folder:
        for camera in range(3):
            config = Config(node=str(camera), state_dir=folder)
            linker = Journeys(config.node, ("", ""), pack.embedder.same_person_cosine)
            pipeline = assemble(config, pack, count(1), live=False, describing=True).pipeline
            nodes.append((pipeline, Handoff(linker, Board(config, live=True), lambda *_: None)))
    films = [film([p for p in passages if p.camera == camera], duration_s) for camera in range(3)]
    for moment in zip(*films, strict=True):
        for camera, ((pipeline, handoff), (frame, shown)) in enumerate(
            zip(nodes, moment, strict=True)
        ):
            result = handoff.step(pipeline.step(frame), pipeline, frame.time_s)
            journeys |= {(camera, e.track): e.journey for e in result.events if e.type == "left"}
            for seen in (each for each in result.sightings if each.body):
                frames.update(
                    (id(p), camera, seen.track)
                    for p in shown
                    if p.lane == (seen.body.centre.imag > 120)
                )
            for told in handoff.journeys.take_outgoing():
                for _, other in nodes[:camera] + nodes[camera + 1 :]:
                    other.journeys.hear(told, frame.time_s)
    return {
        key[0]: journeys[key[1:]] for key, _ in frames.most_common()[::-1] if key[1:] in journeys
    }


def score(passages: list[Passage], journeys: dict[int, str]) -> list[str]:
    """A passage is linked wrongly if its journey's previous passage was somebody else's."""
    walks, last, wrong = defaultdict(list), {}, 0
    for each in sorted(passages, key=lambda each: each.start_s):
        walks[each.person].append(journey := journeys.get(id(each)))
        wrong += journey is not None and last.get(journey, each.person) != each.person
        last[journey] = each.person
    pairs = [pair for walk in walks.values() for pair in pairwise(walk)]
    linked = sum(a is not None and a == b for a, b in pairs)
    untracked = sum(None in pair for pair in pairs)
    return [
        str(len(pairs)),
        f"{linked / len(pairs):.1%}",
        f"{wrong / len(pairs):.1%}",
        str(untracked),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("market", type=Path)
    parser.add_argument("packs", nargs="+", help="bundled, or a folder")
    parser.add_argument("--tuning", action="store_true", help="the people used to choose settings")
    args = parser.parse_args()
    passages = plan(args.market, slice(0, 300) if args.tuning else slice(300, 600))
    rows = (
        [name, *score(passages, follow(passages, choose_pack(name, Path())))] for name in args.packs
    )
    print_table(["Pack", "Hand-offs", "Linked", "Linked wrongly", "With a side untracked"], rows)


if __name__ == "__main__":
    main()
