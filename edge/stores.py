"""What the SQLite files in the state folder have in common."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from edge import private
from edge.errors import EdgeError

BUSY_TIMEOUT_S = 10


class Format(NamedTuple):
    title: str
    magic: bytes  # SQLite's application id
    steps: tuple[tuple[str, ...], ...]  # the statements that each version adds

    def stored_version(self, db: sqlite3.Connection, path: Path) -> int:
        """0 for an empty database."""
        application, version, tables = db.execute(
            """SELECT *, (SELECT count(*) FROM sqlite_master)
            FROM pragma_application_id, pragma_user_version"""
        ).fetchone()
        if tables and application != int.from_bytes(self.magic, "big"):
            raise EdgeError(f"{path}: this database is not a {self.title}")
        if tables and version > len(self.steps):
            raise EdgeError(
                f"{path}: the {self.title} has format {version}, and this EdgeID reads "
                f"{len(self.steps)}; upgrade EdgeID"
            )
        return int(version) if tables else 0

    def upgrade(self, db: sqlite3.Connection, path: Path, *, write: bool) -> None:
        """A reader gets the newer tables as temporary ones, and leaves an older file as it is."""
        version = self.stored_version(db, path)
        lasting = write or not version
        for statement in (statement for step in self.steps[version:] for statement in step):
            if lasting:
                db.execute(statement)
            elif statement.startswith("CREATE TABLE"):
                db.execute(statement.replace("TABLE", "TEMP TABLE", 1))
        if lasting and version < len(self.steps):
            db.execute(f"PRAGMA application_id = {int.from_bytes(self.magic, 'big')}")
            db.execute(f"PRAGMA user_version = {len(self.steps)}")

    @contextmanager
    def transaction(self, path: Path, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """Reading never creates or changes the file. What is deleted is overwritten."""
        try:
            with closing(connect(path, create=write)) as db:
                db.execute("PRAGMA foreign_keys = ON")
                db.execute("PRAGMA secure_delete = ON")
                db.execute("PRAGMA temp_store = MEMORY")
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                self.upgrade(db, path, write=write)
                yield db
                if write:
                    db.commit()
        except (sqlite3.Error, OSError) as error:
            raise EdgeError(f"{path}: cannot use the {self.title}: {error}") from error

    def delete(self, path: Path, rows: str, *values: object) -> None:
        """`rows` is a table and its condition. If there are none, nothing is written."""
        with self.transaction(path) as db:
            found = db.execute(f"SELECT 1 FROM {rows} LIMIT 1", values).fetchone()
        if found:
            with self.transaction(path, write=True) as db:
                db.execute(f"DELETE FROM {rows}", values)


def connect(path: Path, *, create: bool) -> sqlite3.Connection:
    """Where there is no file to read, the database is empty."""
    if create:
        private.create(path)
    blank = not create and not (path.exists() and path.stat().st_size)
    return sqlite3.connect(
        ":memory:" if blank else path, timeout=BUSY_TIMEOUT_S, check_same_thread=False
    )
