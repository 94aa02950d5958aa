"""Decoding an uploaded photo or clip, or importing a backup, in a child of the daemon.

A large photo's memory then goes back to the system, and a decoder's crash stops no camera.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import msgspec
from msgspec import Struct

from edge.config import Config
from edge.errors import EdgeError, InputError

WORK_S, QUALITY = 600, 95


class Job(Struct):
    config: Config
    descriptor: int
    label: str
    pictures: int | None = None  # a descriptor for them, as a ZIP file; None for an import


def run(job: Job) -> dict[str, Any]:
    try:
        done = subprocess.run(
            [sys.executable, "-m", __name__],
            input=msgspec.json.encode(job),
            capture_output=True,
            pass_fds=[job.descriptor, job.pictures or job.descriptor],
            timeout=WORK_S,
            check=True,
        )
    except (subprocess.SubprocessError, OSError) as error:
        raise EdgeError(
            f"{job.label}: could not be read; it may be too large for this node"
        ) from error
    answer: dict[str, Any] = msgspec.json.decode(done.stdout)
    if "error" in answer:
        raise InputError(answer["error"])
    return answer


def _decode(path: Path, descriptor: int) -> dict[str, Any]:
    from edge.enrol.pictures import read_pictures

    with os.fdopen(descriptor, "wb") as file, ZipFile(file, "w") as pictures:
        for index, picture in enumerate(read_pictures(path)):
            # A photo stays exact. A clip's many frames would be too much for a card.
            with pictures.open(str(index), "w") as member:
                picture.save(member, "JPEG" if index else "BMP", quality=QUALITY, subsampling=0)
    return {}


def _import(job: Job, path: Path) -> dict[str, Any]:
    from edge import archive

    with path.open("rb") as file:
        return archive.restore(job.config, file, job.label)._asdict()


def main() -> None:
    os.nice(10)
    job = msgspec.json.decode(sys.stdin.buffer.read(), type=Job)
    path = Path(f"/dev/fd/{job.descriptor}")
    try:
        answer = _decode(path, job.pictures) if job.pictures else _import(job, path)
    except EdgeError as error:
        answer = {"error": str(error).replace(str(path), job.label)}
    sys.stdout.buffer.write(msgspec.json.encode(answer))


if __name__ == "__main__":
    main()
