"""The people who are enrolled: pictures of their faces, and embeddings cached beside them."""

import hashlib
import sqlite3
import time
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from edge.errors import InputError
from edge.names import slug
from edge.recognize.schema import FORMAT

MAX_NAME_LENGTH, MAX_PEOPLE, MAX_VIEWS = 100, 2000, 200  # the last of one person
MAX_LEARNT = 8  # views of one person, for one embedder
FRESH_S = 1.1
CAUTION_STEP, MAX_CAUTION = 0.05, 0.2  # in potential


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
        return cls(slug(name, "person"), name)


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

    def stamp(self) -> object:
        """Equal only if the file has not changed. It costs far less than `revision`."""
        try:
            file = self.path.stat()
        except FileNotFoundError:
            return ()
        except OSError:
            return object()
        # A file's times are coarse, so a fresh one may change again unseen.
        fresh = abs(time.time() - file.st_ctime) < FRESH_S
        return object() if fresh else (file.st_ino, file.st_ctime_ns, file.st_size)

    def revision(self) -> tuple[int, ...]:
        """Differs once anybody has enrolled or erased something. Learning leaves it as it is."""
        query = "SELECT (SELECT max(id) FROM views), count FROM edits"
        with self.transaction() as db:
            return tuple(db.execute(query).fetchone())

    def people(self) -> list[Enrolled]:
        with self.transaction() as db:
            rows = db.execute(
                """SELECT people.id, name, count(views.id), enrolled, coalesce(learnt, 0)
                FROM people LEFT JOIN views ON person = people.id
                LEFT JOIN (SELECT person, count(*) AS learnt FROM learnt GROUP BY 1) USING (person)
                GROUP BY people.id ORDER BY name"""
            )
            return [Enrolled(Person(id, name), *rest) for id, name, *rest in rows]

    def views(self, embedder: str) -> dict[Person, list[StoredView]]:
        """Everybody's views. A picture is only read where this embedder's vectors are missing."""
        found: dict[Person, list[StoredView]] = {}
        with self.transaction() as db:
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

    def pictures(self, person: Person) -> list[StoredView]:
        query = "SELECT png, points, NULL, id FROM views WHERE person = ? ORDER BY id"
        with self.transaction() as db:
            return [StoredView(*row) for row in db.execute(query, (person.id,))]

    def add(
        self,
        views: Mapping[Person, Iterable[StoredView]],
        embedder: str,
        learnt: Iterable[tuple[Person, str, bytes]] = (),
        cautions: Iterable[tuple[Person, float]] = (),
    ) -> int:
        """Counts the views that were new, and that their owners had room for."""
        added = 0
        with self.editing() as db:
            ids = {person: _admitted(db, person) for person in views}
            check_room(db.execute("SELECT count(*) FROM people").fetchone()[0])
            for person, id in ids.items():
                held = set(db.execute("SELECT png, points FROM views WHERE person = ?", (id,)))
                room = MAX_VIEWS - len(held)
                for view in islice((v for v in views[person] if v[:2] not in held), max(room, 0)):
                    row = db.execute("INSERT INTO views VALUES (NULL, ?, ?, ?)", (id, *view[:2]))
                    if view.vectors:
                        cached = (row.lastrowid, embedder, view.vectors)
                        db.execute("INSERT INTO embeddings VALUES (?, ?, ?)", cached)
                    added += 1
            for person, key, vector in learnt:
                _learn(db, ids[person], vector, key)
            rows = [(ids[person], caution) for person, caution in cautions]
            db.executemany("INSERT OR IGNORE INTO cautions VALUES (?, ?)", rows)
        return added

    def rename(self, person: Person, name: str) -> Person:
        """Their id stays."""
        name = Person.named(name).name
        with self.editing() as db:
            query = "SELECT 1 FROM people WHERE name = ? AND id != ?"
            if db.execute(query, (name, person.id)).fetchone():
                raise InputError(f"somebody else is called {name}")
            db.execute("UPDATE people SET name = ? WHERE id = ?", (name, person.id))
        return person._replace(name=name)

    def delete_view(self, person: Person, view: int) -> None:
        """What was learnt goes too, since it may have come through that view."""
        with self.editing() as db:
            own = [id for (id,) in db.execute("SELECT id FROM views WHERE person = ?", person[:1])]
            if view not in own:
                raise InputError(f"{person.name} has no view {view}")
            if len(own) == 1:
                raise InputError(f"this is the only view of {person.name}; forget them instead")
            db.execute("DELETE FROM views WHERE id = ?", (view,))
            db.execute("DELETE FROM learnt WHERE person = ?", (person.id,))

    def cache(self, vectors: Mapping[int, bytes], embedder: str) -> None:
        """Keep embeddings by view id, for those of the views that still exist."""
        with self.transaction(write=True) as db:
            db.executemany(
                "INSERT OR REPLACE INTO embeddings SELECT id, ?, ? FROM views WHERE id = ?",
                [(embedder, data, id) for id, data in vectors.items()],
            )

    def learnt(self, embedder: str) -> dict[Person, list[bytes]]:
        """The vectors that were learnt on site, oldest first."""
        found: dict[Person, list[bytes]] = {}
        with self.transaction() as db:
            for id, name, vector in db.execute(
                """SELECT person, name, vector FROM learnt JOIN people ON person = people.id
                WHERE embedder = ? ORDER BY learnt.id""",
                (embedder,),
            ):
                found.setdefault(Person(id, name), []).append(vector)
        return found

    def all_learnt(self) -> dict[str, list[tuple[str, bytes]]]:
        """By id: each embedder's key and vector, oldest first."""
        found: dict[str, list[tuple[str, bytes]]] = {}
        with self.transaction() as db:
            for id, key, vector in db.execute(
                "SELECT person, embedder, vector FROM learnt ORDER BY id"
            ):
                found.setdefault(id, []).append((key, vector))
        return found

    def learn(self, person: Person, vector: bytes, embedder: str) -> None:
        """If the person is still enrolled. Their oldest learnt vector may make way."""
        with self.transaction(write=True) as db:
            _learn(db, person.id, vector, embedder)

    def unlearn(self, person: Person | None = None) -> int:
        """Erase what was learnt of one person, or of everybody, and count the views erased."""
        with self.editing() as db:
            whose = "WHERE person = coalesce(?, person)", (person and person.id,)
            db.execute(f"DELETE FROM cautions {whose[0]}", whose[1])
            return db.execute(f"DELETE FROM learnt {whose[0]}", whose[1]).rowcount

    def cautions(self) -> dict[str, float]:
        """By id: how much more a name needs, because it has been given wrongly."""
        with self.transaction() as db:
            return dict(db.execute("SELECT person, caution FROM cautions"))

    def mistrust(self, person: Person) -> None:
        """Their name was given to somebody else, who may have been learnt as them."""
        with self.editing() as db:
            db.execute("DELETE FROM learnt WHERE person = ?", (person.id,))
            db.execute(
                """INSERT INTO cautions VALUES (?1, ?2)
                ON CONFLICT (person) DO UPDATE SET caution = min(caution + ?2, ?3)""",
                (person.id, CAUTION_STEP, MAX_CAUTION),
            )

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
        with self.editing() as db:
            db.execute("DELETE FROM people WHERE id = ?", (person.id,))
        return person

    def transaction(self, *, write: bool = False) -> AbstractContextManager[sqlite3.Connection]:
        return FORMAT.transaction(self.path, write=write)

    @contextmanager
    def editing(self) -> Iterator[sqlite3.Connection]:
        """A transaction that changes the revision."""
        with self.transaction(write=True) as db:
            yield db
            db.execute("UPDATE edits SET count = count + 1")


def _admitted(db: sqlite3.Connection, person: Person) -> str:
    """The id of whoever has this name, enrolled now if nobody has."""
    if known := db.execute("SELECT id FROM people WHERE name = ?", (person.name,)).fetchone():
        return str(known[0])
    id = person.id
    while db.execute("SELECT 1 FROM people WHERE id = ?", (id,)).fetchone():  # since renamed
        id = id[:-8] + hashlib.sha256(id.encode()).hexdigest()[:8]
    db.execute("INSERT INTO people VALUES (?, ?, ?)", (id, person.name, time.time()))
    return id


def _learn(db: sqlite3.Connection, id: str, vector: bytes, embedder: str) -> None:
    db.execute(
        """INSERT INTO learnt SELECT NULL, id, ?2, ?3 FROM people WHERE id = ?1 AND NOT EXISTS
        (SELECT 1 FROM learnt WHERE person = ?1 AND embedder = ?2 AND vector = ?3)""",
        (id, embedder, vector),
    )
    db.execute(
        """DELETE FROM learnt WHERE id IN (SELECT id FROM learnt
        WHERE person = ? AND embedder = ? ORDER BY id DESC LIMIT -1 OFFSET ?)""",
        (id, embedder, MAX_LEARNT),
    )


def check_room(people: int) -> None:
    if people > MAX_PEOPLE:
        raise InputError(f"that would make {people} people, and a gallery holds {MAX_PEOPLE}")
