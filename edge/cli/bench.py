"""`edgeid bench`: this board's own figures, on composed scenes."""

import json
import resource
import sys
import time
from argparse import Namespace
from contextlib import closing
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from msgspec.structs import replace

from edge.assembly import assemble
from edge.capture.files import VideoFile
from edge.config import Config
from edge.demo import scene
from edge.enrol.enrolment import Enrolment
from edge.nets.cards import Pack, choose_pack
from edge.node.health import temperature_c
from edge.recognize.gallery import Gallery, Person

SCENES = {"two visitors": scene.WALKS, "empty room": ()}
ROUNDS = 2  # the first warms the networks up


def bench(arguments: Namespace, config: Config) -> None:
    pack, rows = choose_pack(config.models, config.state_path), []
    with TemporaryDirectory(prefix="edgeid-bench-") as folder:
        Enrolment(Gallery(Path(folder)), pack).enrol({Person.named(scene.NAME): [scene.COLLINS]})
        for title, walks in SCENES.items():
            scene.film(video := Path(folder, f"{title}.mp4"), walks, scene.DURATION_S)
            for size in [arguments.size] if arguments.size else ["320x240", "160x120"]:
                for people in (True, False):
                    own = replace(Config(), state_dir=folder, size=size, people=people)
                    rows.append(
                        {"scene": title, "size": size, "people": people} | _timed(own, pack, video)
                    )
    if arguments.json:
        print(json.dumps(rows, indent=2))
        return
    print(
        f"Models: {pack.embedder.name}. CPU a frame, with decoding, on "
        f"composed scenes at {scene.FPS} fps."
    )
    for row in rows:
        what = (
            f"{row['scene']}, {row['size']}, "
            f"{'faces and bodies' if row['people'] else 'faces only'}"
        )
        print(
            f"{what:40} {row['cpu_ms']:7.2f} ms, slowest 1% {row['p99_ms']:6.1f} "
            f"ms, up to {row['fps']:5} fps"
        )
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (
        20 if sys.platform == "darwin" else 10
    )
    heat_c = temperature_c()
    print(
        f"Peak memory, with the drawing of the scenes: {peak_mb} MB"
        + f"; {heat_c} °C" * bool(heat_c)
    )


def _timed(config: Config, pack: Pack, path: Path) -> dict[str, Any]:
    pipeline = assemble(config, pack, count(1), live=False).pipeline
    for lap in range(ROUNDS):
        stamps = [time.process_time()]
        with closing(VideoFile(path, config.analysis_px)) as video:
            for frame in video:
                frame.time_s += lap * scene.DURATION_S
                pipeline.step(frame)
                stamps.append(time.process_time())
    ms = 1000 * np.diff(stamps)
    return {
        "cpu_ms": round(ms.mean(), 3),
        "p99_ms": round(np.percentile(ms, 99), 2),
        "fps": int(1000 / ms.mean()),
    }
