"""Inputs that nothing was tuned on: composed crowds, large frames and large galleries."""

import os
import shutil
import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from edge.demo import scene
from edge.nets.cards import choose_pack
from edge.recognize.decision import best_match
from edge.recognize.embedder import Embedder, unit
from edge.recognize.evidence import Evidence
from edge.recognize.gallery import Person
from edge.recognize.memory import Memory
from tools.evaluation.contenders import EDGEID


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


def time_commands(photos: Path, models: Path | str) -> Iterator[tuple[str, float]]:
    """Wall-clock seconds of whole commands. `photos` has 20 subfolders of three photos."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        people = sorted(photos.iterdir())
        for index in range(500):
            shutil.copytree(
                people[index % 20], folder / f"crowd/{index}", copy_function=shutil.copy
            )
            (folder / f"crowd/{index}").chmod(0o700)
        Image.open(scene.COLLINS).resize((7000, 7000)).save(folder / "large.jpg")
        scene.film(folder / "frame.mp4", [], 1 / scene.FPS)
        commands: dict[str, list[Any]] = {
            "`--help`": ["run", "--help"],
            "`demo`": ["demo"],
            "`enroll`, 3 photos": ["enroll", "Ada", people[0]],
            "`enroll`, a 49-megapixel photo": ["enroll", "Eileen", "large.jpg"],
            "`run` on one frame, 2 enrolled": ["run", "--source", "frame.mp4"],
            "`enroll --folder`, 500 people of 3 photos": ["enroll", "--folder", "crowd"],
            "`enroll`, 3 photos, 502 enrolled": ["enroll", "Grace", people[1]],
            "`run` on one frame, 503 enrolled": ["run", "--source", "frame.mp4"],
            "`people`, 503 enrolled": ["people"],
            "`forget`, 503 enrolled": ["forget", "Ada"],
        }
        options: list[Any] = ["--config", os.devnull, "--state-dir", "state", "--models", models]
        for title, command in commands.items():
            started = time.perf_counter()
            subprocess.run(
                [*EDGEID, *command, *options], cwd=folder, check=True, capture_output=True
            )
            yield title, time.perf_counter() - started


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
