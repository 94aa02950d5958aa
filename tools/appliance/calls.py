"""Every command, console call and output, on a small input and on one ten times larger."""

import json
import os
import time
import urllib.request
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from PIL import Image

from edge.count.ledger import Ledger, Watch
from edge.count.totals import Count
from edge.demo import scene
from edge.history import DAY_S, History, Visit
from edge.nets.cards import choose_pack
from edge.node import tokens
from edge.recognize.gallery import Person
from tests.commands import free_port
from tools.appliance.rigs import SHARED, daemon, film_visits, options, populate, seconds, site
from tools.evaluation.contenders import EDGEID, measure
from tools.evaluation.scale import film_crowd
from tools.evaluation.tables import Rows

PEOPLE, VISITS, DAYS, PHOTO_PX, FRAME_PX = 50, 10_000, 30, 2200, (320, 240)
Timings = Iterator[tuple[str, str]]


def calls(models: str) -> Rows:
    for (title, small), (_, large) in zip(
        list(_timed(models, 1)), list(_timed(models, 10)), strict=True
    ):
        yield [title, small, large]


def _timed(models: str, scale: int) -> Timings:
    with site() as (folder, broker):
        size = (FRAME_PX[0] * 3, FRAME_PX[1] * 3 + 80) if scale > 1 else FRAME_PX
        video, port = film_visits(folder / "visits.mp4", 25, size, 8), free_port()
        _fill(folder, models, scale)
        values = {"source": video, "models": models, "mqtt": broker.url, "lines": [scene.DOOR]}
        with daemon(folder, console=True, console_port=port, keep_strangers=True, **values):
            yield from _commands(folder)
            yield from _console(folder, port)
        yield from _offline(folder, models, video, scale)
        yield from _outputs(folder, models, size, scale, broker.url)


def _fill(folder: Path, models: str, scale: int) -> None:
    state, now, id = folder / "state", time.time(), Person.named("Person 1").id
    populate(state, PEOPLE * scale, choose_pack(models, state))
    starts = [now - 29 * DAY_S * n / (VISITS * scale) for n in range(VISITS * scale)]
    History(state).note(
        Visit(str(n), "hall", at, at + 5, id if n % 10 == 0 else None)
        for n, at in enumerate(starts)
    )
    with closing(Ledger(state)) as ledger, ledger.transaction(write=True):
        ledger.add(
            "hall",
            (
                Count(now - 900 * n, way, "door", 3)
                for n in range(96 * DAYS * scale)
                for way in ("in", "out")
            ),
        )
        ledger.note([Watch("hall", "line", "door", now - DAYS * scale * DAY_S, now, False)])
    Image.open(scene.COLLINS).resize((round(PHOTO_PX * scale**0.5),) * 2).save(folder / "photo.jpg")


def _commands(folder: Path) -> Timings:
    commands: list[list[Any]] = [
        *(
            ["run", "--help"],
            ["people"],
            ["status"],
            ["history"],
            ["history", "--json"],
            ["report"],
            ["occupancy"],
        ),
        *(
            ["privacy"],
            ["console"],
            ["models", "list"],
            ["doctor"],
            ["enroll", "Ada", folder / "photo.jpg"],
        ),
        *(["rename", "Ada", "Eileen"], ["forget", "Person 1"], ["export", folder / "backup"]),
        ["import", folder / "backup", "--state-dir", folder / "other"],
        *(["fleet", "create", folder / "token"], ["fleet", "status"]),
        ["fleet", "join", folder / "token", "--state-dir", folder / "third"],
    ]
    for command in commands:
        words = [
            w
            for w in command[:2]
            if w == command[0] or w in ("--help", "--json", "list", "create", "status", "join")
        ]
        yield (
            f"`{' '.join(words)}`",
            f"{seconds(*command, '--config', folder / 'edgeid.toml'):.2f} s",
        )
        time.sleep(1.5 * (command[0] in ("enroll", "rename", "forget", "fleet")))


def _offline(folder: Path, models: str, video: Path, scale: int) -> Timings:
    """The commands that need no daemon, or want it stopped."""
    root, makers = folder / "root", SHARED / "models"
    box = ",".join(str(side * (3 if scale > 1 else 1)) for side in (50, 50, 40, 50))
    commands: dict[str, list[Any]] = {
        "demo": ["--annotated", folder / "demo.mp4", "--models", models],
        "track": [video, "--box", box],
        "bench": ["--models", models],
        "models pull": ["--from", makers],
        "service install": ["--root", root, "--from", makers],
        "service uninstall": ["--root", root],
    }
    root.mkdir()
    for words, flags in commands.items():
        state = [] if "service" in words else ["--state-dir", folder / "state"]
        yield f"`{words}`", f"{seconds(*words.split(), *flags, *state):.2f} s"


def _console(folder: Path, port: int) -> Timings:
    time.sleep(5)
    headers = {"Authorization": f"Bearer {tokens.load(folder / 'state').owner}"}
    readings = (
        "live",
        "setup",
        "status",
        "people",
        "events",
        "history",
        "potentials",
        "synapses",
        "strangers",
        "fleet",
        "enrolment",
    )
    requests: dict[str, Any] = {f"api/{name}": {} for name in readings} | {
        "api/footfall": {"by": "day", "days": 90},
        "api/views": {"name": "Person 2"},
        "api/framing": {"mode": "largest"},
        "api/settings": {"changes": {"zones": ["all=0,0,1,0,1,1"]}},
        "api/occupancy": {"people": 1},
        "api/privacy": {"on": False},
        "stream/framed.jpg": None,
        "metrics": None,
        "api/export": None,
        "api/wrong": {"name": "Person 3"},
        "api/rename": {"name": "Person 3", "to": "Bo"},
        "api/forget": {"name": "Bo"},
        "api/upload?name=Eileen": (folder / "photo.jpg").read_bytes(),
        "api/import": (folder / "backup").read_bytes(),
    }
    for path, body in requests.items():
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        started = time.perf_counter()
        urllib.request.urlopen(
            urllib.request.Request(f"http://127.0.0.1:{port}/{path}", data, headers)
        ).read()
        yield f"`/{path.partition('?')[0]}`", f"{1000 * (time.perf_counter() - started):.0f} ms"


def _outputs(folder: Path, models: str, size: tuple[int, int], scale: int, url: str) -> Timings:
    """CPU a frame of a whole run on a file, less that of its start."""
    film_crowd(video := folder / "crowd.mp4", *((5, 2) if scale > 1 else (1, 1)), size)
    scene.film(first := folder / "first.mp4", [], 1 / scene.FPS)
    base = [*EDGEID, "run", *options(folder, models=models), "--source"]
    start_s = min(measure([*base, first])[1] for _ in range(2))
    texts = [
        word
        for flag in ("--face-tracks", "--people-tracks", "--subtitles", "--crops", "--positions")
        for word in (flag, os.devnull)
    ]
    outputs: dict[str, list[Any]] = {
        "`--events`": [],
        "`--mqtt`, `--line`, `--zone`": [
            "--mqtt",
            url,
            "--line",
            scene.DOOR,
            "--zone",
            "all=0,0,1,0,1,1",
        ],
        "tracks, subtitles, crops and positions": texts,
        "`--framed`": ["--framed", folder / "framed.mkv"],
        "`--annotated`": ["--annotated", folder / "annotated.mkv"],
    }
    for title, flags in outputs.items():
        yield (
            f"A frame with {title}",
            f"{(measure([*base, video, *flags])[1] - start_s) / 1.2:.2f} ms",
        )
