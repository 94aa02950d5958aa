"""The stored counts: sums for each quarter of an hour, when each place was watched, and occupancy.

Every time zone's hours begin on a quarter. Nothing here tells who was counted.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from edge import stores
from edge.count.totals import Count, Occupancy
from edge.errors import EdgeError

QUARTER_S = 900

_TABLES = (
    """counts (node TEXT, quarter INTEGER, kind TEXT, place TEXT,
        people INTEGER NOT NULL, dwell_s REAL NOT NULL,
        PRIMARY KEY (node, quarter, kind, place)) WITHOUT ROWID""",
    """watches (node TEXT, kind TEXT, place TEXT, start REAL, stop REAL NOT NULL,
        open INTEGER NOT NULL, PRIMARY KEY (node, start, kind, place)) WITHOUT ROWID""",
    "occupancy (node TEXT PRIMARY KEY, people INTEGER NOT NULL, since REAL NOT NULL)",
)
FORMAT = stores.Format("ledger of counts", b"EdCt", (tuple(f"CREATE TABLE {t}" for t in _TABLES),))


class Watch(NamedTuple):
    node: str
    kind: str  # "line" or "zone"
    place: str
    start: float
    stop: float  # of an open watch, only when it was last saved
    open: bool


class Ledger:
    """Its methods are for use inside `transaction`."""

    def __init__(self, state_dir: Path) -> None:
        self.path = state_dir / "counts.sqlite3"
        self._connection: sqlite3.Connection | None = None

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[None]:
        try:
            if self._connection is None:
                self._connection = self._open(write)
            with self._connection:
                self._db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield
        except (sqlite3.Error, OSError) as error:
            raise EdgeError(f"{self.path}: cannot use the counts: {error}") from error

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def add(self, node: str, counts: Iterable[Count]) -> None:
        self._db.executemany(
            """INSERT INTO counts VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (node, quarter, kind, place)
            DO UPDATE
            SET people = people + excluded.people, dwell_s = dwell_s + excluded.dwell_s""",
            [(node, int(at // QUARTER_S), *rest) for at, *rest in counts],
        )

    def counts(self, node: str, start: float, stop: float) -> list[Count]:
        query = f"""SELECT quarter * {QUARTER_S}, kind, place, people, dwell_s FROM counts
            WHERE node = ? AND quarter >= ? AND quarter < ?"""
        rows = self._db.execute(query, (node, start // QUARTER_S, stop / QUARTER_S))
        return [Count(*row) for row in rows]

    def lifetime(self, node: str) -> list[Count]:
        query = """SELECT 0, kind, place, sum(people), sum(dwell_s) FROM counts
            WHERE node = ? GROUP BY kind, place"""
        return [Count(*row) for row in self._db.execute(query, (node,))]

    def note(self, watches: Iterable[Watch]) -> None:
        self._db.executemany("INSERT OR REPLACE INTO watches VALUES (?, ?, ?, ?, ?, ?)", watches)

    def close_watches(self, node: str) -> None:
        self._db.execute("UPDATE watches SET open = 0 WHERE node = ? AND open", (node,))

    def watches(self) -> list[Watch]:
        return [Watch(*row) for row in self._db.execute("SELECT * FROM watches")]

    def occupancy(self, node: str) -> Occupancy | None:
        query = "SELECT people, since FROM occupancy WHERE node = ?"
        row = self._db.execute(query, (node,)).fetchone()
        return Occupancy(*row) if row else None

    def set_occupancy(self, node: str, occupancy: Occupancy) -> None:
        self._db.execute("INSERT OR REPLACE INTO occupancy VALUES (?, ?, ?)", (node, *occupancy))

    def rows(self, table: str) -> list[tuple[Any, ...]]:
        return self._db.execute(f"SELECT * FROM {table}").fetchall()

    def fill(self, table: str, rows: Iterable[tuple[Any, ...]]) -> None:
        """Add the rows that it lacks, and change none."""
        for row in rows:
            self._db.execute(f"INSERT OR IGNORE INTO {table} VALUES (?{', ?' * len(row[1:])})", row)

    @property
    def _db(self) -> sqlite3.Connection:
        assert self._connection
        return self._connection

    def _open(self, create: bool) -> sqlite3.Connection:
        db = stores.connect(self.path, create=create)
        try:
            if not FORMAT.stored_version(db, self.path):
                db.execute("PRAGMA journal_mode = WAL")
                db.execute("BEGIN IMMEDIATE")
                FORMAT.upgrade(db, self.path, write=True)
                db.commit()
            # A commit then outlives the process at once, and the system writes it to the card
            # when it next writes anything. A power cut leaves the file whole.
            db.execute("PRAGMA synchronous = NORMAL")
        except BaseException:
            db.close()
            raise
        return db
