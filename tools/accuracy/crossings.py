"""Do two people keep their tracks, with and without the attractor network?"""

import tempfile
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import cv2

from edge.capture.frame import Frame
from edge.config import Config
from edge.demo import scene
from edge.demo.scene import Walk
from edge.geometry import Warp
from edge.pipeline import Pipeline
from edge.track import tracker
from edge.track.sight import Sight
from tools.training.visits import Studio, people_in

PAIRS, SIZE, FPS, PORTRAIT_PX = 40, (160, 120), 15, 160
LEFT, RIGHT, NEAR = 0.25 + 0.5j, 0.75 + 0.5j, 0.12


def _stories(a: Path, b: Path) -> dict[str, tuple[list[Walk], bool]]:
    """The walks, and whether the two end on each other's sides."""
    left, right = LEFT + NEAR, RIGHT - NEAR
    meet = [Walk(a, 0, 1.4, LEFT, left), Walk(b, 0, 1.4, RIGHT, right)]

    def part(a: Path, b: Path) -> list[Walk]:
        return [Walk(a, 2, 3, left, LEFT), Walk(b, 2, 3, right, RIGHT)]

    return {
        "One passes before the other": (
            [Walk(a, 0, 3, LEFT, RIGHT), Walk(b, 0, 3, RIGHT, LEFT)],
            True,
        ),
        "Hidden for 0.6 s, and change places": (meet + part(b, a), True),
        "Hidden for 0.6 s, and keep their places": (meet + part(a, b), False),
    }


def _kept(studio: Studio, frames: list[Frame], crossed: bool) -> bool:
    pipeline = Pipeline(Config(), Sight(Config(), studio.detector, None), None)
    results = [pipeline.step(frame) for frame in frames]
    before, after = (
        [each.track for each in sorted(result.sightings, key=lambda each: each.face.x)]
        for result in (results[FPS // 2], results[-1])
    )
    return len(before) == 2 and after == before[:: -1 if crossed else 1]


def crossings(studio: Studio) -> Counter[tuple[str, bool]]:
    """The pairs who kept their tracks, by story and by whether the network had a say."""
    kept: Counter[tuple[str, bool]] = Counter()
    rows = [photos[0] for photos in people_in(studio.work, "celeba")[: 2 * PAIRS]]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{index}.png") for index in range(len(rows))]
        for path, row in zip(paths, rows, strict=True):
            face = row.faces[0]
            zoom = face.box.size / 2.4 / (scene.EYES_IN_SIDES * PORTRAIT_PX)
            cut = Warp.centred(face.box.centre, zoom, PORTRAIT_PX).cut(row.image, PORTRAIT_PX)
            cv2.imwrite(str(path), cut)
        for a, b in zip(paths[::2], paths[1::2], strict=True):
            for title, (walks, crossed) in _stories(a, b).items():
                frames = [
                    Frame(i, i / FPS, 0, cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), SIZE, image.view)
                    for i, image in enumerate(scene.pictures(walks, 3, SIZE, FPS))
                ]
                kept[title, True] += _kept(studio, frames, crossed)
                with patch.object(tracker, "MAX_RIVALS", 1):
                    kept[title, False] += _kept(studio, frames, crossed)
    return kept
