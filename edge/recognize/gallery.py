"""The people who are enrolled: pictures of their faces, and embeddings cached beside them."""

import hashlib
import re
import sqlite3
import time
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from edge import stores
from edge.errors import EdgeError, InputError

FORMAT = stores.Format("gallery", int.from_bytes(b"EdID", "big"), 2)
MAX_NAME_LENGTH = 100
MAX_LEARNT = 8  # views of one person, for one embedder

_FORMAT_1 = (
    "CREATE TABLE people (id TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE, enrolled REAL NOT NULL)",
    """CREATE TABLE views (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        png BLOB NOT NULL,
        points BLOB NOT NULL)""",
    "CREATE INDEX views_by_person ON views (person)",
    """CREATE TABLE embeddings (
        view INTEGER NOT NULL REFERENCES views ON DELETE CASCADE,
        embedder TEXT NOT NULL,
        vectors BLOB NOT NULL,
        PRIMARY KEY (view, embedder))""",
    f"PRAGMA application_id = {FORMAT.application_id}",
)
# A reader makes these as temporary tables, so that it leaves an older file as it is.
_FORMAT_2_TABLES = (
    """learnt (
        id INTEGER PRIMARY KEY,
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        embedder TEXT NOT NULL,
        vector BLOB NOT NULL)""",
    "unlearnings AS SELECT 0 AS count",
)


class Person(NamedTuple):
    id: str
    name: str

    @classmethod
    def named(cls, text: str) -> "Person":
        """The id is safe in a topic, and the same wherever and whenever the name is enrolled."""
        name = unicodedata.normalize("NFC", text).strip()
        unprintable = any(unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") for c in name)
        if unprintable or not 0 < len(name) <= MAX_NAME_LENGTH:
            raise InputError(
                f"{text[:40]!r}: a name is one line of 1 to {MAX_NAME_LENGTH} printable characters"
            )
        latin = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
        slug = "-".join(re.findall("[a-z0-9]+", latin))[:32].rstrip("-") or "person"
        return cls(f"{slug}-{hashlib.sha256(name.encode()).hexdigest()[:8]}", name)


class Enrolled(NamedTuple):
    person: Person
    views: int
    since: float  # Unix time
    learnt: int


class StoredView(NamedTuple):
    png: bytes
    points: bytes
    vectors: bytes | None  # by the embedder that was asked about, if they are cached
    id: int = 0


class Gallery:
    """Each method is one transaction. Reading never creates or changes the file."""

    def __init__(self, state_dir: Path) -> None:
        self.path = state_dir / "gallery.sqlite3"

    def revision(self) -> tuple[int, ...]:
        """Differs once anybody has enrolled or erased something. Learning leaves it as it is."""
        query = "SELECT count(*), total(id), (SELECT count FROM unlearnings) FROM views"
        with self._open() as db:
            return tuple(db.execute(query).fetchone())  # a view's id is never used again

    def people(self) -> list[Enrolled]:
        with self._open() as db:
            rows = db.execute(
                """SELECT people.id, name, count(*), enrolled, coalesce(learnt, 0)
                FROM people JOIN views ON person = people.id
                LEFT JOIN (SELECT person, count(*) AS learnt FROM learnt GROUP BY 1) USING (person)
                GROUP BY people.id ORDER BY name"""
            )
            return [Enrolled(Person(id, name), *rest) for id, name, *rest in rows]

    def views(self, embedder: str) -> dict[Person, list[StoredView]]:
        """Everybody's views. A picture is only read where this embedder's vectors are missing."""
        found: dict[Person, list[StoredView]] = {}
        with self._open() as db:
            for id, name, *view in db.execute(
                """SELECT person, name, CASE WHEN vectors IS NULL THEN png ELSE x'' END,
                    points, vectors, views.id
                FROM views JOIN people ON person = people.id
                LEFT JOIN embeddings ON view = views.id AND embedder = ?
                ORDER BY name, views.id""",
                (embedder,),
            ):
                found.setdefault(Person(id, name), []).append(StoredView(*view))
        return found

    def add(self, views: Mapping[Person, Sequence[StoredView]], embedder: str) -> None:
        with self._open(write=True) as db:
            for person, pictures in views.items():
                db.execute("INSERT OR IGNORE INTO people VALUES (?, ?, ?)", (*person, time.time()))
                for view in pictures:
                    row = (person.id, view.png, view.points)
                    id = db.execute("INSERT INTO views VALUES (NULL, ?, ?, ?)", row).lastrowid
                    cached = (id, embedder, view.vectors)
                    db.execute("INSERT INTO embeddings VALUES (?, ?, ?)", cached)

    def cache(self, vectors: Mapping[int, bytes], embedder: str) -> None:
        """Keep embeddings by view id, for those of the views that still exist."""
        with self._open(write=True) as db:
            db.executemany(
                "INSERT OR REPLACE INTO embeddings SELECT id, ?, ? FROM views WHERE id = ?",
                [(embedder, data, id) for id, data in vectors.items()],
            )

    def learnt(self, embedder: str) -> dict[Person, list[bytes]]:
        """The vectors that were learnt on site, oldest first."""
        found: dict[Person, list[bytes]] = {}
        with self._open() as db:
            for id, name, vector in db.execute(
                """SELECT person, name, vector FROM learnt JOIN people ON person = people.id
                WHERE embedder = ? ORDER BY learnt.id""",
                (embedder,),
            ):
                found.setdefault(Person(id, name), []).append(vector)
        return found

    def learn(self, person: Person, vector: bytes, embedder: str) -> None:
        """If the person is still enrolled. Their oldest learnt vector may make way."""
        with self._open(write=True) as db:
            db.execute(
                "INSERT INTO learnt SELECT NULL, id, ?, ? FROM people WHERE id = ?",
                (embedder, vector, person.id),
            )
            db.execute(
                """DELETE FROM learnt WHERE id IN (SELECT id FROM learnt
                WHERE person = ? AND embedder = ? ORDER BY id DESC LIMIT -1 OFFSET ?)""",
                (person.id, embedder, MAX_LEARNT),
            )

    def unlearn(self, person: Person | None = None) -> int:
        """Erase what was learnt of one person, or of everybody, and count the views erased."""
        with self._open(write=True) as db:
            db.execute("UPDATE unlearnings SET count = count + 1")
            query = "DELETE FROM learnt WHERE person = coalesce(?, person)"
            return db.execute(query, (person and person.id,)).rowcount

    def find(self, name: str) -> Person:
        """The person with this name or id."""
        wanted = Person.named(name).name
        people = [entry.person for entry in self.people()]
        matches = [p for p in people if p.name == wanted] or [p for p in people if p.id == wanted]
        if not matches:
            raise InputError(f"nobody called {wanted} is enrolled; `edgeid people` lists who is")
        return matches[0]

    def forget(self, name: str) -> Person:
        person = self.find(name)
        with self._open(write=True) as db:
            db.execute("DELETE FROM people WHERE id = ?", (person.id,))
        return person

    @contextmanager
    def _open(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with closing(stores.connect(self.path, create=write)) as db:
                db.execute("PRAGMA foreign_keys = ON")
                db.execute("PRAGMA secure_delete = ON")  # a forgotten face is overwritten
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                self._prepare(db, write)
                yield db
                if write:
                    db.commit()
        except (sqlite3.Error, OSError) as error:
            raise EdgeError(f"{self.path}: cannot use the gallery: {error}") from error

    def _prepare(self, db: sqlite3.Connection, write: bool) -> None:
        version = FORMAT.stored_version(db, self.path)
        if not version:
            for statement in _FORMAT_1:
                db.execute(statement)
        if version < 2:
            for table in _FORMAT_2_TABLES:
                db.execute(f"CREATE {'' if write else 'TEMP'} TABLE {table}")
            if write:
                db.execute("PRAGMA user_version = 2")
