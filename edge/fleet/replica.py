"""The gallery as a set of records.

Commands edit the gallery with no thought of the fleet. Their edits are found by comparing it with
the `shared_` tables, always before anything from outside is merged, and in the same transaction.
"""

import hashlib
import sqlite3
import time
from collections.abc import Iterable

from edge.fleet.records import Picture, Record, key_of, merged
from edge.recognize.gallery import Gallery

_FORGOTTEN = "generations WHERE generation % 2 AND key NOT IN (SELECT key FROM shared_people)"
_NEW_PEOPLE = "people WHERE id NOT IN (SELECT person FROM shared_people)"
_RENAMED = "shared_people JOIN people ON id = person WHERE people.name != shown"
_NEW_VIEWS = "views WHERE NOT EXISTS (SELECT 1 FROM shared_views WHERE view = views.id)"


class Replica:
    def __init__(self, gallery: Gallery) -> None:
        self.gallery = gallery

    def records(self) -> dict[str, Record]:
        """By key. A record lists only the views that are held here."""
        with self.gallery.transaction() as db:
            edits = (_FORGOTTEN, _NEW_PEOPLE, _RENAMED, _NEW_VIEWS)
            if not any(db.execute(f"SELECT 1 FROM {rows} LIMIT 1").fetchone() for rows in edits):
                return _records(db)
        with self.gallery.transaction(write=True) as db:
            _note_edits(db)
            return _records(db)

    def shared(self) -> dict[str, Record]:
        """As the fleet last knew them. It writes nothing."""
        with self.gallery.transaction() as db:
            return _records(db)

    def merge(self, records: Iterable[Record], pictures: Iterable[Picture] = ()) -> None:
        with self.gallery.editing() as db:
            _note_edits(db)
            for record in records:
                own = _records(db, record.key).get(record.key)
                _store(db, merged(record, own), own)
            for picture in pictures:
                own = _records(db, picture.key).get(picture.key)
                if own and own.enrolled and own.generation == picture.generation:
                    _add(db, own.id, picture)
            _show_names(db)

    def pictures(self, record: Record, uids: Iterable[str]) -> list[Picture]:
        """Those that are still held."""
        query = """SELECT uid, png, points FROM shared_views JOIN views ON id = view
            WHERE shared_views.person = ? AND uid = ?"""
        with self.gallery.transaction() as db:
            rows = [row for uid in uids for row in db.execute(query, (record.id, uid))]
        return [Picture(record.key, record.generation, *row) for row in rows]


def _records(db: sqlite3.Connection, key: str | None = None) -> dict[str, Record]:
    """All of them, or one."""
    which = "key = ?" if key else "? IS NULL"
    uids = "SELECT group_concat(uid) FROM shared_views AS v WHERE v.person = p.person AND view IS"
    rows = db.execute(
        f"""SELECT key, generation, person, name, version, ({uids} NOT NULL), ({uids} NULL)
        FROM generations LEFT JOIN shared_people AS p USING (key) WHERE {which}""",
        (key,),
    )
    return {
        key: Record(key, generation, id, name, version, _set(views), _set(removed))
        if id
        else Record(key, generation)
        for key, generation, id, name, version, views, removed in rows
    }


def _set(uids: str | None) -> frozenset[str]:
    return frozenset(uids.split(",") if uids else ())


def _note_edits(db: sqlite3.Connection) -> None:
    raise_one = "UPDATE generations SET generation = generation + 1 WHERE key"
    db.execute(f"{raise_one} IN (SELECT key FROM {_FORGOTTEN})")
    for id, name in db.execute(f"SELECT id, name FROM {_NEW_PEOPLE}").fetchall():
        db.execute("INSERT OR IGNORE INTO generations VALUES (?, 0)", (key_of(id),))
        db.execute(f"{raise_one} = ?", (key_of(id),))
        db.execute("INSERT INTO shared_people VALUES (?, ?, ?, 0, ?)", (id, key_of(id), name, name))
    for id, name in db.execute(f"SELECT id, people.name FROM {_RENAMED}").fetchall():
        db.execute(
            "UPDATE shared_people SET name = ?2, shown = ?2, version = "
            "version + 1 WHERE person = ?1",
            (id, name),
        )
    for view, person in db.execute(f"SELECT id, person FROM {_NEW_VIEWS}").fetchall():
        (seed,) = db.execute("SELECT png FROM views WHERE id = ?", (view,)).fetchone()
        added = 0
        while not added:  # a picture that was once removed comes back under a new uid
            seed = hashlib.sha256(seed).digest()
            row = person, seed.hex()[:16], view
            added = db.execute("INSERT OR IGNORE INTO shared_views VALUES (?, ?, ?)", row).rowcount
    _show_names(db)


def _store(db: sqlite3.Connection, record: Record, own: Record | None) -> None:
    if record == own:
        return
    id, key = record.id, record.key
    if not own or own.generation != record.generation:
        db.execute("DELETE FROM people WHERE id = ?", (own and own.id,))
        db.execute("INSERT OR REPLACE INTO generations VALUES (?, ?)", (key, record.generation))
        if record.enrolled:
            db.execute("INSERT INTO people VALUES (?, ?, ?)", (id, _placeholder(id), time.time()))
            db.execute("INSERT INTO shared_people VALUES (?, ?, '', 0, '')", (id, key))
    db.execute(
        "UPDATE shared_people SET name = ?, version = ? WHERE key = ?",
        (record.name, record.version, key),
    )
    for uid in record.removed:
        held = "SELECT view FROM shared_views WHERE person = ? AND uid = ?"
        if db.execute(f"DELETE FROM views WHERE id = ({held})", (id, uid)).rowcount:
            db.execute("DELETE FROM learnt WHERE person = ?", (id,))
        db.execute("INSERT OR IGNORE INTO shared_views VALUES (?, ?, NULL)", (id, uid))


def _add(db: sqlite3.Connection, person: str, picture: Picture) -> None:
    known = "SELECT 1 FROM shared_views WHERE person = ? AND uid = ?"
    if not db.execute(known, (person, picture.uid)).fetchone():
        row = db.execute(
            "INSERT INTO views VALUES (NULL, ?, ?, ?)", (person, picture.png, picture.points)
        )
        db.execute(
            "INSERT INTO shared_views VALUES (?, ?, ?)", (person, picture.uid, row.lastrowid)
        )


def _show_names(db: sqlite3.Connection) -> None:
    """Two people may be given one name on two nodes at once. One then shows with a suffix."""
    taken, changes = set(), []
    for id, name, shown in db.execute(
        "SELECT person, name, shown FROM shared_people ORDER BY person"
    ).fetchall():
        while name in taken:
            name = f"{name[:89]} ({key_of(id + name)[:8]})"
        taken.add(name)
        if name != shown:
            changes.append((name, id))
    rename = "UPDATE people SET name = ? WHERE id = ?"
    db.executemany(rename, [(_placeholder(id), id) for _, id in changes])
    db.executemany(rename, changes)
    db.executemany("UPDATE shared_people SET shown = ? WHERE person = ?", changes)


def _placeholder(id: str) -> str:
    return f"\n{id}"  # which is nobody's name
