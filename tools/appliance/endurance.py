"""Kills at random moments, and a long run with the broker down."""

import dataclasses
import os
import random
import subprocess
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import psutil

from edge import history
from edge.capture.files import VideoFile
from edge.capture.frame import Frame
from edge.capture.live import LiveSource
from edge.config import Config
from edge.count import ledger
from edge.daemon import Daemon
from edge.demo import scene
from edge.mqtt import outbox
from edge.nets.cards import usable_pack
from edge.node.rig import Origin
from edge.recognize import schema
from edge.recognize.gallery import Gallery
from tests.commands import free_port
from tools.appliance.rigs import film_visits, options, seconds
from tools.evaluation.contenders import EDGEID
from tools.evaluation.tables import Rows

KILLS, FRAMES, FRAMES_A_VISIT = 200, 1_000_000, 100
STORES = {"gallery": schema, "history": history, "outbox": outbox, "counts": ledger}


def kills(models: str) -> Rows:
    """Half of them wait until a store's journal shows that a write is under way."""
    rng, tally = random.Random(0), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        state, video = folder / "state", film_visits(folder / "visits.mp4", 3)
        values = {"source": video, "realtime": True, "lines": [scene.DOOR], "models": models}
        settings = options(folder, mqtt=f"mqtt://127.0.0.1:{free_port()}", **values)
        seconds("enroll", "Eileen", scene.COLLINS, *settings)
        took_s = seconds("enroll", "Grace", scene.HOPPER, *settings)
        for number in range(KILLS):
            before = {each.person.name: each.views for each in Gallery(state).people()}
            command, span_s = (
                (["forget", "Grace"], took_s / 2)
                if "Grace" in before
                else (["enroll", "Grace", scene.HOPPER], took_s)
            )
            command, span_s = (["run"], 4.0) if number % 5 == 4 else (command, span_s)
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            with subprocess.Popen([*EDGEID, *command, *settings], **quiet) as process:
                if number % 2:
                    while process.poll() is None and not any(state.glob("*-journal")):
                        pass
                time.sleep(rng.uniform(0, 0.002 if number % 2 else 1.1 * span_s))
                process.kill()
            tally["Kills that left a write half done"] += any(state.glob("*-journal"))
            for name, module in STORES.items():
                with module.FORMAT.transaction(state / f"{name}.sqlite3") as db:
                    assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",), name
            for journal in state.glob("*-journal"):  # one that was never begun is left behind
                journal.unlink()
            after = {each.person.name: each.views for each in Gallery(state).people()}
            tally["Galleries that opened whole"] += after in (
                {"Eileen": 1},
                {"Eileen": 1, "Grace": 1},
            )
            tally[f"Kills of `{command[0]}`"] += 1
    return ([title, str(count)] for title, count in sorted(tally.items()))


class _Hurried(LiveSource):
    """A camera that gives one visit over and over, as fast as it is read."""

    def __init__(self, video: Path) -> None:
        super().__init__(lambda _: (), scene.FPS)
        self.sizes_mb: list[float] = []
        self._visit = list(VideoFile(video, (160, 120)))

    def __iter__(self) -> Iterator[Frame]:
        for index in range(FRAMES):
            if index % (FRAMES // 10) == FRAMES // 10 - 1:
                self.sizes_mb.append(psutil.Process().memory_info().rss / 1e6)
            frame = self._visit[index % FRAMES_A_VISIT]
            yield dataclasses.replace(
                frame, index=index, time_s=index / self.fps, captured_at=time.time()
            )


def soak(models: str) -> Rows:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        walk = scene.Walk(scene.COLLINS, 0.2, 1.2, 0.15 + 0.3j, 0.45 + 0.3j, outfit=scene.BLUE)
        scene.film(video := folder / "visit.mp4", [walk], FRAMES_A_VISIT / scene.FPS, (160, 120))
        seconds("enroll", "Eileen", scene.COLLINS, *options(folder, models=models))
        config = Config(
            state_dir=str(folder / "state"),
            models=models,
            source=str(video),
            realtime=True,
            lines=(scene.DOOR,),
            mqtt=f"mqtt://127.0.0.1:{free_port()}",
            console=True,
            events=os.devnull,
            console_port=0,
        )
        source = _Hurried(video)
        node = Daemon(config, None, Origin(usable_pack, lambda *_: source))
        node.run(threading.Event())
        assert node.rig.console
        events, (first, *_, last) = node.rig.console.events, source.sizes_mb
    yield ["Frames, tracks, events", f"{FRAMES:,}, {events['appeared']:,}, {events.total():,}"]
    yield [
        "Memory after a tenth, and at the end",
        f"{first:.1f} MB, {last:.1f} MB ({last / first - 1:+.1%})",
    ]
