"""Who was seen when: a row for each visit. It holds ids, and the names stay in the gallery."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from edge import stores
from edge.events import timestamp
from edge.recognize.gallery import Gallery

DAY_S = 86_400
FORMAT = stores.Format(
    "history",
    b"EdHi",
    (
        (
            """CREATE TABLE visits (id TEXT PRIMARY KEY, node TEXT NOT NULL, since REAL NOT NULL,
                until REAL, person TEXT, inferred INTEGER NOT NULL, journey TEXT)""",
            "CREATE INDEX visits_by_time ON visits (since)",
            "CREATE INDEX visits_by_person ON visits (person, since) WHERE person IS NOT NULL",
            "CREATE INDEX visits_by_journey ON visits (journey) WHERE journey IS NOT NULL",
        ),
    ),
)


class Visit(NamedTuple):
    id: str
    node: str
    since: float  # Unix time
    until: float | None = None  # None while it lasts, or if the daemon was killed
    person: str | None = None
    inferred: bool = False  # another node named the journey
    journey: str | None = None


class History:
    def __init__(self, state_dir: Path) -> None:
        self.path, self._gallery = state_dir / "history.sqlite3", Gallery(state_dir)

    def note(self, visits: Iterable[Visit], named: Iterable[tuple[str, str | None]] = ()) -> None:
        """`named` holds journeys, each with whose it has proved to be, or None if nobody's."""
        with FORMAT.transaction(self.path, write=True) as db:
            db.executemany("INSERT OR REPLACE INTO visits VALUES (?, ?, ?, ?, ?, ?, ?)", visits)
            db.executemany(
                """UPDATE visits SET person = ?2, inferred = ?2 IS NOT NULL
                WHERE journey = ?1 AND (person IS NULL OR inferred)""",
                named,
            )

    def listed(
        self, days: float, person: str | None = None, since: float = 0, limit: int = -1
    ) -> list[dict[str, Any]]:
        """The newest first."""
        names = dict(each.person for each in self._gallery.people())
        query = (
            f"SELECT * FROM visits WHERE since >= ? AND {'person = ?' if person else '? IS NULL'}"
        )
        since = max(since, time.time() - days * DAY_S)
        with FORMAT.transaction(self.path) as db:
            rows = db.execute(f"{query} ORDER BY since DESC LIMIT ?", (since, person, limit))
            return [
                {
                    "node": node,
                    "since": timestamp(start),
                    "until": until and timestamp(until),
                    "name": names.get(id),
                    "person": id,
                    "inferred": bool(inferred),
                    "journey": journey,
                }
                for _, node, start, until, id, inferred, journey in rows
                if id is None or id in names
            ]

    def erase(self, person: str) -> None:
        FORMAT.delete(self.path, "visits WHERE person = ?", person)

    def prune(self, node: str, before: float) -> None:
        FORMAT.delete(self.path, "visits WHERE node = ? AND since < ?", node, before)
