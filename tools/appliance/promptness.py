"""Latency, the empty room, start-up, memory, and what the console costs."""

import json
import socket
import tempfile
import threading
import time
import urllib.request
from contextlib import ExitStack, closing, suppress
from itertools import count
from pathlib import Path

import numpy as np
import psutil

from edge.assembly import assemble
from edge.capture.files import VideoFile
from edge.config import Config
from edge.demo import scene
from edge.events import unix_time
from edge.nets.cards import choose_pack
from edge.node import tokens
from tests.commands import free_port
from tools.appliance.rigs import SHARED, daemon, film_visits, options, seconds, site
from tools.evaluation.clips import FACE_CLIPS
from tools.evaluation.tables import Rows

VISITS, VIEWERS = 14, 5


def _steps(video: Path, models: str) -> list[tuple[float, float, bool]]:
    """For each frame: its time, the seconds of its step, and whether anybody is boxed."""
    with tempfile.TemporaryDirectory() as folder:
        seconds("enroll", "Eileen", scene.COLLINS, *options(Path(folder), models=models))
        config, steps = Config(state_dir=f"{folder}/state"), []
        pipeline = assemble(config, choose_pack(models, Path()), count(1), live=False).pipeline
        with closing(VideoFile(video, config.analysis_px)) as file:
            for frame in file:
                started = time.perf_counter()
                result = pipeline.step(frame)
                steps.append((frame.time_s, time.perf_counter() - started, bool(result.sightings)))
    return steps[1:]


def frames(models: str) -> Rows:
    with tempfile.TemporaryDirectory() as folder:
        starts = [20 + 9.13 * n for n in range(6)]
        walks = [
            scene.Walk(scene.COLLINS, at, at + 1, 0.3 + 0.3j, 0.4 + 0.3j, outfit=scene.BLUE)
            for at in starts
        ]
        scene.film(video := Path(folder, "room.mp4"), walks, 70, fps=30)
        steps = _steps(video, models)
    yield [
        "Empty, noisy room at 30 fps: a frame, beyond decoding",
        f"{1000 * np.mean([s for at, s, _ in steps if at < 20]):.3f} ms",
    ]
    waits = [next(at for at, _, seen in steps if seen and at >= start) - start for start in starts]
    yield ["A newcomer is found, at worst", f"{max(waits):.2f} s"]
    clips = {
        "face": [f"single/{clip}" for clip in FACE_CLIPS],
        "crowd": [f"crowd/{p.stem}" for p in (SHARED / "data/crowd").glob("*.mp4")],
    }
    for kind, names in clips.items():
        taken = [s for name in names for _, s, _ in _steps(SHARED / f"data/{name}.mp4", models)]
        yield [f"99th-percentile frame, {kind} clips", f"{1000 * np.percentile(taken, 99):.1f} ms"]


def _view(port: int, token: str, stack: ExitStack, *, stalled: bool) -> None:
    viewer = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
    viewer.sendall(
        f"GET /stream/framed.mjpg?token={token} HTTP/1.0\r\nHost: localhost\r\n\r\n".encode()
    )

    def read() -> None:
        with suppress(OSError):
            while viewer.recv(1 << 16):
                pass

    if not stalled:
        threading.Thread(target=read, daemon=True).start()


def _threads_s(process: psutil.Process) -> dict[int, float]:
    return {
        t.id: int(Path(f"/proc/{process.pid}/task/{t.id}/schedstat").read_text().split()[0]) / 1e9
        for t in process.threads()
    }


def live(models: str) -> Rows:
    with site() as (folder, broker):
        video, port = film_visits(folder / "visits.mp4", VISITS), free_port()
        seconds("enroll", "Eileen", scene.COLLINS, *options(folder, models=models))
        base = {"source": video, "models": models, "mqtt": broker.url, "lines": [scene.DOOR]}
        for title, console, viewers in (
            ("No console", False, 0),
            ("Console, no viewer", True, 0),
            ("Five viewers, one stalled", True, VIEWERS),
        ):
            listener, started = broker.listen(), time.perf_counter()
            with (
                daemon(folder, console=console, console_port=port, **base) as process,
                ExitStack() as stack,
            ):
                first_s = time.perf_counter() - started
                for index in range(viewers):
                    _view(port, tokens.load(folder / "state").viewer, stack, stalled=not index)
                time.sleep(4)
                before, since = _threads_s(process), time.monotonic()
                time.sleep(4 * VISITS - 8)
                used_s = sum(s - before.get(id, 0) for id, s in _threads_s(process).items())
                cores, memory_mb = (
                    used_s / (time.monotonic() - since),
                    process.memory_info().rss / 1e6,
                )
            offset_s = time.time() - time.monotonic()
            events = [
                m for m in listener.messages if m.topic.endswith("/events") and m.timestamp > since
            ]
            ms = [
                1000 * (m.timestamp + offset_s - unix_time(json.loads(m.payload)["time"]))
                for m in events
            ]
            delays = f"{np.median(ms):.1f} ms, {np.percentile(ms, 95):.1f} ms"
            yield [
                f"{title}: first frame; CPU; memory",
                f"{first_s:.1f} s; {cores:.2%}; {memory_mb:.0f} MB",
            ]
            yield [f"{title}: capture to subscriber, median and 95th percentile", delays]


def everything(models: str) -> Rows:
    """720p, with every output, a fleet, a viewer, and a live enrolment and an upload at once."""
    with site() as (folder, broker):
        video, port = film_visits(folder / "visits.mp4", 8, (1280, 720), 15), free_port()
        seconds("fleet", "create", folder / "token", *options(folder))
        files = {key: folder / f"{key}.mkv" for key in ("annotated", "framed")}
        files |= {
            key: folder / key for key in ("face_tracks", "people_tracks", "subtitles", "crops")
        }
        switches = dict.fromkeys(("console", "snapshots", "keep_strangers"), True)
        settings = {
            "source": video,
            "models": models,
            "mqtt": broker.url,
            "lines": [scene.DOOR],
            "positions": "mqtt",
        }
        with (
            daemon(folder, console_port=port, **files, **switches, **settings) as process,
            ExitStack() as stack,
        ):
            keys, peaks_mb = tokens.load(folder / "state"), []
            _view(port, keys.viewer, stack, stalled=False)
            for path, body in (
                ("status", b"{}"),
                ("enroll", b'{"name": "A"}'),
                ("upload?name=B", scene.HOPPER.read_bytes()),
            ):
                request = urllib.request.Request(
                    f"http://127.0.0.1:{port}/api/{path}",
                    body,
                    {"Authorization": f"Bearer {keys.owner}"},
                )
                threading.Thread(target=urllib.request.urlopen, args=[request]).start()
                sizes, until = [0], time.monotonic() + 8
                while time.monotonic() < until:
                    with suppress(psutil.Error):
                        sizes.append(
                            sum(each.memory_info().rss for each in (process, *process.children()))
                        )
                    time.sleep(0.02)
                peaks_mb.append(max(sizes) / 1e6)
    yield [
        "Every feature, 720p: running; live enrolment; upload",
        "; ".join(f"{mb:.0f} MB" for mb in peaks_mb),
    ]
