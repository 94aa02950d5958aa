"""EdgeID and the baseline, each run as its users would: a command, in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

EDGEID = [sys.executable, "-m", "edge"]
# A child's peak memory starts from its parent's size, so its parent has to be small.
_GO_BETWEEN = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


class Run(NamedTuple):
    events: list[dict[str, Any]]
    rows: list[list[float]]  # MOTChallenge
    cpu_s: float  # all threads and children, start-up included
    peak_mb: float


class Contender(Protocol):
    name: str
    body_rows: str  # the option that writes them

    def command(self, video: Path, people: Path | None) -> list[Any]:
        """`people` is a folder with one subfolder for each person to enrol."""


class Baseline:
    name, body_rows = "Baseline", "--people"

    def __init__(self, shared: Path) -> None:
        self._script = shared / "peer/pipeline.py"

    def command(self, video: Path, people: Path | None) -> list[Any]:
        enrol = ["--enroll", people] if people else []
        return [sys.executable, "-B", self._script, video, *enrol]


class EdgeId:
    body_rows = "--people-tracks"

    def __init__(self, name: str, models: Path | str, scratch: Path, *flags: str) -> None:
        self.name, self.models, self._scratch, self._flags = name, models, scratch, flags
        self._options: dict[Path | None, list[Any]] = {}

    def command(self, video: Path, people: Path | None) -> list[Any]:
        if people not in self._options:
            state = tempfile.mkdtemp(dir=self._scratch)
            options = ["--config", os.devnull, "--state-dir", state, "--models", self.models]
            if people:
                enroll = [*EDGEID, "enroll", "--folder", people, *options]
                subprocess.run(enroll, check=True, stdout=subprocess.DEVNULL)
            self._options[people] = options
        return [*EDGEID, "run", "--source", video, *self._options[people], *self._flags]

    def faces_only(self) -> "EdgeId":
        return EdgeId(self.name, self.models, self._scratch, "--no-people")


class Metered:
    """An event tells the CPU that its frames took. If `paced`, they come as a camera's do."""

    def __init__(self, contender: Contender, *, paced: bool) -> None:
        self.name, self.body_rows = contender.name, contender.body_rows
        self._contender, self._pace = contender, "paced" if paced else "unpaced"

    def command(self, video: Path, people: Path | None) -> list[Any]:
        command = self._contender.command(video, people)
        program = ["edgeid", *command[3:]] if command[:3] == EDGEID else command[2:]
        return [sys.executable, "-B", "-m", "tools.evaluation.metered", self._pace, video, *program]


def pull_pretrained(shared: Path, scratch: Path) -> Path:
    pull = [*EDGEID, "models", "pull", "--from", shared / "models", "--state-dir", scratch]
    subprocess.run([str(part) for part in pull], check=True, stdout=subprocess.DEVNULL)
    return scratch / "models"


def run(
    contender: Contender,
    video: Path,
    people: Path | None = None,
    *,
    options: Sequence[Any] = (),
    bodies: bool = False,
) -> Run:
    """The rows are of bodies if that is asked, and else of faces."""
    with tempfile.NamedTemporaryFile("r") as tracks:
        wanted = contender.body_rows if bodies else "--face-tracks"
        command = [*contender.command(video, people), *options, wanted, tracks.name]
        lines, cpu_s, peak_mb = measure(command)
        rows = [[float(cell) for cell in row.split(",")] for row in tracks]
    return Run([json.loads(line) for line in lines], rows, cpu_s, peak_mb)


def measure(command: list[Any]) -> tuple[list[bytes], float, float]:
    """A command's lines of output, CPU seconds and peak resident megabytes."""
    done = subprocess.run([sys.executable, "-S", "-c", _GO_BETWEEN, *command], capture_output=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed: {done.stderr.decode()}")
    *lines, usage = done.stdout.splitlines()
    cpu_s, peak = map(float, usage.split())
    return lines, cpu_s, peak * (1 if sys.platform == "darwin" else 1024) / 1e6
