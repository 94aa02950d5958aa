"""What the SQLite files in the state folder have in common."""

import sqlite3
from pathlib import Path
from typing import NamedTuple

from edge.errors import EdgeError

BUSY_TIMEOUT_S = 10


class Format(NamedTuple):
    title: str
    application_id: int
    version: int

    def stored_version(self, db: sqlite3.Connection, path: Path) -> int:
        """0 for an empty database."""
        application, version, tables = db.execute(
            """SELECT *, (SELECT count(*) FROM sqlite_master)
            FROM pragma_application_id, pragma_user_version"""
        ).fetchone()
        if tables and application != self.application_id:
            raise EdgeError(f"{path}: this database is not a {self.title}")
        if tables and version > self.version:
            raise EdgeError(
                f"{path}: the {self.title} has format {version}, and this EdgeID reads "
                f"{self.version}; upgrade EdgeID"
            )
        return int(version) if tables else 0


def connect(path: Path, *, create: bool) -> sqlite3.Connection:
    """A new file is its owner's alone. Where there is none to read, the database is empty."""
    if create and not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
    blank = not create and not (path.exists() and path.stat().st_size)
    return sqlite3.connect(
        ":memory:" if blank else path, timeout=BUSY_TIMEOUT_S, check_same_thread=False
    )
