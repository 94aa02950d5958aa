"""Inputs that nothing was tuned on: composed crowds, large frames and large galleries."""

import math
import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import numpy as np

from edge.capture.files import VideoFile
from edge.demo import scene
from edge.geometry import Box
from edge.nets.cards import choose_pack
from edge.publish.framed import cropped
from edge.publish.video import VideoWriter
from edge.recognize.decision import best_match
from edge.recognize.embedder import Embedder, unit
from edge.recognize.evidence import Evidence
from edge.recognize.gallery import Person
from edge.recognize.memory import Memory


def film_crowd(path: Path, columns: int, rows: int, size: tuple[int, int]) -> None:
    """A grid of faces that pace to and fro for 40 s, with 12 px between the eyes at 320 px wide."""
    eyes_px = 12 * size[0] / 320
    places = [
        complex((column + 0.5) / columns, (row + 0.5) / rows)
        for column in range(columns)
        for row in range(rows)
    ]
    walks = [
        scene.Walk(scene.HOPPER, 4 * leg, 4 * leg + 4, place - way, place + way, (eyes_px, eyes_px))
        for leg in range(10)
        for way in [0.04 * (-1) ** leg]
        for place in places
    ]
    scene.film(path, walks, 40, size, 30)


def film_walkers(path: Path, count: int) -> None:
    """People 53 px tall, seen from behind, who cross the room and one another for 60 s."""
    rng, walks = np.random.default_rng(0), []
    for row in np.sort(rng.uniform(0.05, 0.75, count)):
        outfit = tuple(map(tuple, rng.integers(20, 220, (2, 3)).tolist()))
        turns = np.cumsum(rng.uniform(5, 9, 14)) - 9
        ends = (
            0.5 + rng.uniform(0.2, 0.45, 14) * (-1) ** (np.arange(14) + rng.integers(2)) + 1j * row
        )
        for times, places in zip(pairwise(turns), pairwise(ends), strict=True):
            walks.append(scene.Walk(None, *times, *places, (2, 2), 1, outfit))
    scene.film(path, walks, 60, (320, 240), 15)


def refilm(sources: list[Path], path: Path, width: int, *, panning: bool = False) -> Path:
    """The videos at another width. If `panning`, to and fro, from a camera that wanders."""
    images = []
    for source in sources:
        with closing(VideoFile(source, (16, 16))) as video:
            shots, fps = [frame.full for frame in video], video.fps
        images += (shots + shots[::-1]) * 6 if panning else shots
    rows, columns = images[0].shape[:2]
    size = width, round(width * rows / columns / 2) * 2
    with closing(VideoWriter.to_file(path, fps)) as video_out:
        for index, image in enumerate(images):
            time_s, slack = index / fps, 0.2 * panning
            x, y = (1 + math.sin(0.9 * time_s)) / 2, (1 + math.sin(0.7 * time_s)) / 4
            window = Box(slack * x, slack * y, 1 - slack, 1 - slack).scaled(columns, rows)
            video_out.write(cropped(image, window, size), time_s)
    return path


def time_memory(models: Path | str) -> Iterator[tuple[str, float]]:
    """CPU seconds of the memory's steps, with 500 made-up people who have every learnt view."""
    embedder, rng = Embedder(choose_pack(str(models), Path())), np.random.default_rng(0)
    people = [Person.named(str(index)) for index in range(500)]
    vectors = unit(rng.standard_normal((500, 1, 256)) + rng.standard_normal((500, 40, 256)))
    vectors = vectors.astype("f4")
    enrolled, learnt = (
        dict(zip(people, part, strict=True)) for part in (vectors[:, :9], vectors[:, 9:17])
    )
    memory, evidence, lessons = (
        Memory(enrolled, embedder, learnt),
        Evidence(),
        iter(vectors[1, 17:]),
    )
    for vector in vectors[0, -12:]:
        evidence.add(vector, 1.0)
    steps: dict[str, tuple[Callable[[], object], int]] = {
        "A match, 500 enrolled": (lambda: best_match(memory, evidence.summary()), 1000),
        "Learning a view, 500 enrolled": (lambda: memory.learn(people[1], next(lessons)), 10),
        "Making the memory, 500 enrolled": (lambda: Memory(enrolled, embedder, learnt), 3),
    }
    for title, (step, count) in steps.items():
        yield title, timeit.timeit(step, timer=time.process_time, number=count) / count
