"""Enrolling or importing an uploaded file, in a child of the daemon.

A large photo's memory then goes back to the system, and a decoder's crash stops no camera.
"""

import os
import sys
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from edge.config import Config
from edge.errors import EdgeError


class Job(Struct):
    config: Config
    descriptor: int
    label: str
    name: str | None = None  # None for an import
    face: int | None = None


def _enrol(job: Job, path: Path) -> dict[str, Any]:
    from edge.enrol.enrolment import Enrolment
    from edge.enrol.pictures import read_pictures
    from edge.nets.cards import usable_pack
    from edge.publish.stills import thumbnail
    from edge.recognize.gallery import Gallery, Person

    enrolment = Enrolment(Gallery(job.config.state_path), usable_pack(job.config, live=True))
    if job.face is None:
        for picture in read_pictures(path):
            if len(faces := enrolment.faces(picture)) > 1:
                return {"faces": [thumbnail(face.view.image) for face in faces]}
    return enrolment.enrol({Person.named(job.name or ""): [path]}, face=job.face)[0].summary()


def _import(job: Job, path: Path) -> dict[str, Any]:
    from edge import archive

    with path.open("rb") as file:
        return archive.restore(job.config, file, job.label)._asdict()


def main() -> None:
    os.nice(10)
    job = msgspec.json.decode(sys.stdin.buffer.read(), type=Job)
    path = Path(f"/dev/fd/{job.descriptor}")
    try:
        answer = (_import if job.name is None else _enrol)(job, path)
    except EdgeError as error:
        answer = {"error": str(error).replace(str(path), job.label)}
    sys.stdout.buffer.write(msgspec.json.encode(answer))


if __name__ == "__main__":
    main()
