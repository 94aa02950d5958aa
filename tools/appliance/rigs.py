"""What the measurements share: a broker, a daemon in its own folder, and made-up galleries."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import cv2
import msgspec
import numpy as np
import psutil

from edge.demo import scene
from edge.detect.faces import FaceDetector
from edge.nets.cards import Pack
from edge.recognize.chips import View
from edge.recognize.embedder import Embedder
from edge.recognize.gallery import Gallery, Person
from edge.recognize.remembered import stored
from edge.status import daemons
from tests.brokers import Broker
from tests.commands import running, wait_for
from tools.evaluation.contenders import EDGEID

SHARED = Path("../shared")


@contextmanager
def site() -> Iterator[tuple[Path, Broker]]:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Broker("mosquitto", Path(folder))) as broker,
    ):
        yield Path(folder), broker.start()


def options(folder: Path, **settings: Any) -> list[Any]:
    folder.mkdir(exist_ok=True)
    values = {"state_dir": "state", "node": "hall"} | settings
    (folder / "edgeid.toml").write_bytes(
        msgspec.toml.encode(json.loads(json.dumps(values, default=str)))
    )
    return ["--config", folder / "edgeid.toml"]


@contextmanager
def daemon(folder: Path, **settings: Any) -> Iterator[psutil.Process]:
    """It has had its first frame."""
    command = [*EDGEID, "run", *options(folder, realtime=True, **{"events": os.devnull} | settings)]
    with running(*command, stderr=subprocess.DEVNULL) as process:
        wait_for(lambda: any(each.status.watching for each in daemons(folder / "state")), 120)
        yield psutil.Process(process.pid)


def seconds(*command: Any) -> float:
    started = time.perf_counter()
    subprocess.run([*EDGEID, *command], check=True, capture_output=True)
    return time.perf_counter() - started


def film_visits(
    path: Path, visits: int, size: tuple[int, int] = scene.SIZE, fps: int = scene.FPS
) -> Path:
    """The demo's first visitor, for 2 s in every 4."""
    eyes_px = (13 * size[0] / 320,) * 2
    walks = [
        scene.Walk(
            scene.COLLINS, 4 * n, 4 * n + 2, 0.2 + 0.25j, 0.5 + 0.25j, eyes_px, outfit=scene.BLUE
        )
        for n in range(visits)
    ]
    scene.film(path, walks, 4 * visits, size, fps)
    return path


def populate(state: Path, people: int, pack: Pack, first: int = 0) -> None:
    """Each has three views of the largest size: one portrait, under patterns of their own."""
    image, detector, embedder = cv2.imread(str(scene.HOPPER)), FaceDetector(pack), Embedder(pack)
    portrait = View(image, detector.scan(image, 0.5)[0].points).cropped(128)
    views = {}
    for index in range(first, first + people):
        rng, side = np.random.default_rng(index), len(portrait.image)
        pattern = cv2.resize(rng.normal(0, 40, (12, 12, 3)), (side, side))
        pictures = (
            (portrait.image + pattern + rng.normal(0, 1, pattern.shape)).clip(0, 255)
            for _ in range(3)
        )
        views[Person.named(f"Person {index}")] = [
            stored(portrait._replace(image=p.astype("u1")), embedder) for p in pictures
        ]
    Gallery(state).add(views, embedder.key)
