"""Files that only their folder's owner may read, even if root made them."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from edge.errors import EdgeError


def adopt(path: Path) -> None:
    """Give what root has made to the owner of its folder, who may be the service."""
    if os.geteuid() == 0:
        folder = path.parent.stat()
        os.lchown(path, folder.st_uid, folder.st_gid)


def create(path: Path) -> None:
    """An empty file, unless there is one."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
        adopt(path)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """What is written takes the file's place whole, or not at all."""
    try:
        descriptor, name = tempfile.mkstemp(prefix=f".{path.name}.", dir=path.parent)
        try:
            with os.fdopen(descriptor, "w+b") as file:
                yield file
                file.flush()
                os.fsync(file)
            adopt(Path(name))
            Path(name).replace(path)
            sync_folder(path)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise EdgeError(f"{path}: cannot write: {error.strerror}") from error


def write(path: Path, data: bytes) -> None:
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(data)


def sync_folder(path: Path) -> None:
    """Make the file's coming or going outlast a power cut."""
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
