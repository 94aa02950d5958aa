"""The gallery's tables, by the format that brought them. docs/privacy.md describes them."""

from edge import stores

_OWNED = "person TEXT NOT NULL REFERENCES people ON DELETE CASCADE"

FORMAT = stores.Format(
    "gallery",
    b"EdID",
    (
        (
            """CREATE TABLE people (
                id TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE, enrolled REAL NOT NULL)""",
            f"""CREATE TABLE views (
                id INTEGER PRIMARY KEY AUTOINCREMENT, {_OWNED},
                png BLOB NOT NULL, points BLOB NOT NULL)""",
            "CREATE INDEX views_by_person ON views (person)",
            """CREATE TABLE embeddings (
                view INTEGER NOT NULL REFERENCES views ON DELETE CASCADE,
                embedder TEXT NOT NULL, vectors BLOB NOT NULL, PRIMARY KEY (view, embedder))""",
        ),
        (
            f"""CREATE TABLE learnt (
                id INTEGER PRIMARY KEY, {_OWNED}, embedder TEXT NOT NULL, vector BLOB NOT NULL)""",
        ),
        (
            "DROP TABLE IF EXISTS unlearnings",
            "CREATE TABLE edits AS SELECT 0 AS count",
            f"CREATE TABLE cautions ({_OWNED} PRIMARY KEY, caution REAL NOT NULL)",
            "CREATE TABLE generations (key TEXT PRIMARY KEY, generation INTEGER NOT NULL)",
            f"""CREATE TABLE shared_people ({_OWNED} PRIMARY KEY, key TEXT NOT NULL UNIQUE,
                name TEXT NOT NULL, version INTEGER NOT NULL, shown TEXT NOT NULL)""",
            f"""CREATE TABLE shared_views ({_OWNED}, uid TEXT NOT NULL,
                view INTEGER UNIQUE REFERENCES views ON DELETE SET NULL,
                PRIMARY KEY (person, uid))""",
        ),
    ),
)
