"""Do people who cross and hide each other keep their tracks and their names?"""

import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

from edge.assembly import assemble_sight
from edge.capture.frame import Frame
from edge.config import Config
from edge.demo import scene
from edge.demo.scene import Walk
from edge.detect.faces import FaceDetector
from edge.geometry import Warp
from edge.nets.cards import BUNDLED, Pack, read_pack
from edge.pipeline import Pipeline
from edge.recognize.chips import View
from edge.recognize.embedder import Embedder
from edge.recognize.gallery import Person
from edge.recognize.memory import Memory
from edge.recognize.recognizer import Recognizer
from edge.track import tracker

GROUPS, SIZE, FPS, PORTRAIT_PX = 20, (160, 120), 15, 160
LEFT, MIDDLE, RIGHT, NEAR = 0.2 + 0.5j, 0.5 + 0.5j, 0.8 + 0.5j, 0.17
CUES = {"Motion alone": {"MAX_RIVALS": 1}, "And the network": {"COLOUR_SHARE": 0}, "And colour": {}}


def stories(a: Path, b: Path, c: Path) -> dict[str, list[Walk]]:
    left, right = LEFT + NEAR, RIGHT - NEAR
    meet = [Walk(a, 0, 1.4, LEFT, left), Walk(b, 0, 1.4, RIGHT, right)]

    def part(a: Path, b: Path) -> list[Walk]:
        return [Walk(a, 2, 3, left, LEFT), Walk(b, 2, 3, right, RIGHT)]

    passing = [Walk(a, 0, 3, LEFT, RIGHT), Walk(b, 0, 3, RIGHT, LEFT)]
    return {
        "One passes before the other": passing,
        "Hidden for 0.6 s, and change places": meet + part(b, a),
        "Hidden for 0.6 s, and keep their places": meet + part(a, b),
        "Two pass a third": [passing[0], Walk(c, 0, 3, MIDDLE - 0.03, MIDDLE + 0.03), passing[1]],
    }


def outcome(pack: Pack, memory: Memory, walks: list[Walk], frames: list[Frame]) -> Counter[str]:
    """Between half a second into the story and its end."""
    config = Config()
    recognizer = Recognizer(Embedder(pack), pack.detector, memory, learning=False)
    pipeline = Pipeline(config, assemble_sight(config, pack), recognizer)
    results, ends = [pipeline.step(frame) for frame in frames], []
    for index in (FPS // 2, len(frames) - 1):
        time_s = index / FPS
        heads = {
            w.portrait.stem: w.head(time_s, SIZE)[0]
            for w in walks
            if w.portrait and w.start_s <= time_s < w.stop_s
        }
        seen = [each for each in results[index].sightings if each.face]
        ends.append(
            {
                who: each
                for who, at in heads.items()
                for each in seen
                if abs(each.face.centre - at) < 12
            }
        )
    before, after = ({who: each.track for who, each in end.items()} for end in ends)
    swapped = any(
        track != before.get(who) and track in before.values() for who, track in after.items()
    )
    misnamed = any(each.name not in (None, who) for who, each in ends[1].items())
    return Counter(
        kept=before == after and len(after) == len(heads), swapped=swapped, misnamed=misnamed
    )


def enrolled(pack: Pack, portraits: list[Path]) -> Memory:
    detector, embed, views = FaceDetector(pack), Embedder(pack), {}
    for path in portraits:
        image = cv2.imread(str(path))
        view = View(image, detector.scan(image, 0.1)[0].points)
        views[Person.named(path.stem)] = np.array([embed.variants(view)])
    return Memory(views, embed)


def portraits(photos: Path, folder: Path) -> list[Path]:
    """Each person's first photo, then each one's second, and so on: three in a row differ."""
    detector, paths = FaceDetector(read_pack(BUNDLED)), []
    rounds = zip(*(sorted(person.iterdir()) for person in sorted(photos.iterdir())), strict=False)
    for index, photo in enumerate(photo for each in rounds for photo in each):
        image = cv2.imread(str(photo))
        middle = complex(*image.shape[1::-1]) / 2
        box = min(
            (face.box for face in detector.scan(image, 0.5)), key=lambda b: abs(b.centre - middle)
        )
        zoom = box.size / 2.4 / (scene.EYES_IN_SIDES * PORTRAIT_PX)
        paths.append(folder / f"{index}.png")
        cv2.imwrite(
            str(paths[-1]), Warp.centred(box.centre, zoom, PORTRAIT_PX).cut(image, PORTRAIT_PX)
        )
    return paths[: 3 * GROUPS]


def filmed(walks: list[Walk]) -> list[Frame]:
    return [
        Frame(i, i / FPS, 0, cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), SIZE, image.view)
        for i, image in enumerate(scene.pictures(walks, 3, SIZE, FPS))
    ]


def crossings(pack: Pack, photos: Path) -> dict[tuple[str, str], Counter[str]]:
    """By story and cue. Everybody is enrolled."""
    tallies: dict[tuple[str, str], Counter[str]] = {}
    with tempfile.TemporaryDirectory() as folder:
        paths = portraits(photos, Path(folder))
        for group in zip(paths[::3], paths[1::3], paths[2::3], strict=True):
            memory = enrolled(pack, list(group))
            for title, walks in stories(*group).items():
                frames = filmed(walks)
                for cue, settings in CUES.items():
                    with ExitStack() as stack:
                        for name, value in settings.items():
                            stack.enter_context(patch.object(tracker, name, value))
                        tally = outcome(pack, memory, walks, frames)
                    tallies.setdefault((title, cue), Counter()).update(tally)
    return tallies
