"""What the fleet knows of one person. Two records merge alike in any order, and use no clock.

A generation is odd while the person is enrolled and even once they are forgotten, and the higher
one wins whole. Within one, views add up, a removed view stays removed, and the name with the
higher version wins.
"""

import hashlib
from typing import Annotated

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=0, lt=2**62)]


class Record(Struct, frozen=True, omit_defaults=True):
    key: str
    generation: Count
    id: Annotated[str, Meta(pattern=r"^[a-z0-9-]{0,41}$")] = ""
    name: str = ""
    version: Count = 0
    views: frozenset[str] = frozenset()
    removed: frozenset[str] = frozenset()

    @property
    def enrolled(self) -> bool:
        return self.generation % 2 == 1


class Picture(Struct, frozen=True):
    key: str
    generation: int
    uid: str
    png: bytes
    points: bytes


def key_of(person: str) -> str:
    """All that is kept of somebody forgotten."""
    return hashlib.sha256(person.encode()).hexdigest()[:20]


def merged(a: Record, b: Record | None) -> Record:
    if b is None or a.generation != b.generation:
        return a if b is None or a.generation > b.generation else b
    version, name = max((a.version, a.name), (b.version, b.name))
    removed = a.removed | b.removed
    return Record(a.key, a.generation, a.id, name, version, (a.views | b.views) - removed, removed)
