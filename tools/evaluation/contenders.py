"""EdgeID and the baseline, each run as its users would: a command, in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple, Protocol

EDGEID = [sys.executable, "-m", "edge"]


class Run(NamedTuple):
    events: list[dict[str, Any]]
    rows: list[list[float]]  # MOTChallenge
    cpu_s: float  # all threads and children, start-up included
    peak_mb: float


class Contender(Protocol):
    name: str

    def command(self, video: Path, people: Path | None) -> list[Any]:
        """`people` is a folder with one subfolder for each person to enrol."""


class Baseline:
    name = "Baseline"

    def __init__(self, shared: Path) -> None:
        self._script = shared / "peer/pipeline.py"

    def command(self, video: Path, people: Path | None) -> list[Any]:
        return [
            sys.executable,
            "-B",
            self._script,
            video,
            *(["--enroll", people] if people else []),
        ]


class EdgeId:
    def __init__(self, name: str, models: Path | str, scratch: Path) -> None:
        self.name, self._models, self._scratch = name, models, scratch
        self._options: dict[Path | None, list[Any]] = {}

    def command(self, video: Path, people: Path | None) -> list[Any]:
        if people not in self._options:
            state = tempfile.mkdtemp(dir=self._scratch)
            options = ["--config", os.devnull, "--state-dir", state, "--models", self._models]
            if people:
                enroll = [*EDGEID, "enroll", "--folder", people, *options]
                subprocess.run(enroll, check=True, stdout=subprocess.DEVNULL)
            self._options[people] = options
        return [*EDGEID, "run", "--source", video, *self._options[people]]


def pull_pretrained(shared: Path, scratch: Path) -> Path:
    pull = [*EDGEID, "models", "pull", "--from", shared / "models", "--state-dir", scratch]
    subprocess.run([str(part) for part in pull], check=True, stdout=subprocess.DEVNULL)
    return scratch / "models"


def run(contender: Contender, video: Path, people: Path | None = None) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        events, tracks, errors = (Path(folder, name) for name in ("events", "tracks", "errors"))
        command = [*contender.command(video, people), "--face-tracks", tracks]
        with events.open("wb") as out, errors.open("wb") as err:
            process = subprocess.Popen(command, stdout=out, stderr=err)
            _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise RuntimeError(f"{contender.name} failed on {video}: {errors.read_text()}")
        return Run(
            [json.loads(line) for line in events.read_bytes().splitlines()],
            [[float(cell) for cell in row.split(",")] for row in tracks.read_text().split()],
            usage.ru_utime + usage.ru_stime,
            usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024),
        )
