"""One daemon a camera."""

import fcntl
import hashlib
import os
from contextlib import suppress
from pathlib import Path

from edge import private
from edge.errors import InputError


class CameraLock:
    """It holds among the daemons of one state folder, if that can be written."""

    def __init__(self, state_dir: Path, address: str) -> None:
        path = state_dir / f"camera-{hashlib.sha256(os.fsencode(address)).hexdigest()[:12]}.lock"
        self._file = None
        with suppress(OSError):
            private.create(path)
            self._file = path.open("rb")
        try:
            if self._file:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.close()
            raise InputError(
                "another EdgeID is already running on this camera; `edgeid status` shows it"
            ) from None

    def close(self) -> None:
        if self._file:
            self._file.close()
