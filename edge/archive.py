"""A backup: the gallery, the settings that suit another node, and the totals, as one ZIP file.

No member is ever extracted, so an archive can write nothing but rows.
"""

import struct
import zlib
from collections.abc import Iterator
from contextlib import closing
from typing import IO, Annotated, Any, Literal, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import msgspec
from msgspec import Meta, Struct

from edge.config import Config
from edge.count.ledger import Ledger
from edge.errors import InputError
from edge.node import saved
from edge.recognize.gallery import MAX_PEOPLE, MAX_VIEWS, Gallery, Person, StoredView
from edge.recognize.pictures import MAX_PNG_BYTES, checked_vector, checked_view
from edge.settings import checked

MANIFEST, COUNTS = "edgeid.json", "counts.json"
MAX_BYTES, MAX_JSON_BYTES, MAX_DIRECTORY_BYTES = 1 << 30, 32 << 20, 8 << 20
# Not addresses, passwords or paths, and nothing that sends pictures or erases history.
PORTABLE = (
    *("size", "rotate", "mirror", "people", "recognition", "learning", "left_after_s"),
    *("lines", "zones", "masks", "staff", "doors", "occupancy_reset", "framing", "framed_size"),
    *("presence_hold_s", "stranger_grace_s"),
)

Name = Annotated[str, Meta(max_length=100)]
Number = Annotated[int, Meta(ge=-(2**40), le=2**40)]
Time = Annotated[float, Meta(ge=0, le=2**35)]


class _Person(Struct):
    id: Annotated[str, Meta(pattern=r"^[a-z0-9-]{1,32}-[0-9a-f]{8}$")]
    name: str
    points: Annotated[list[bytes], Meta(min_length=1, max_length=MAX_VIEWS)]  # of each view
    learnt: list[tuple[Name, bytes]] = []
    caution: Annotated[float, Meta(ge=0, le=1)] = 0


class _Version(Struct):
    format: int


class _Manifest(Struct):
    format: Literal[1]
    people: Annotated[list[_Person], Meta(max_length=MAX_PEOPLE)]
    settings: dict[str, Any]


class _Counts(Struct):
    counts: list[
        tuple[Name, Number, Literal["in", "out", "entered", "exited"], Name, Number, float]
    ]
    watches: list[tuple[Name, Literal["line", "zone"], Name, Time, Time, Literal[0, 1]]]
    occupancy: list[tuple[Name, Number, Time]]


class Imported(NamedTuple):
    people: int
    views: int  # that were new
    settings: list[str]
    kept: list[str]  # settings that this node has of its own


def export(base: Config, file: IO[bytes]) -> int:
    """Returns the number of people."""
    gallery, config, default = Gallery(base.state_path), saved.applied(base), Config()
    people, cautions, learnt = [], gallery.cautions(), gallery.all_learnt()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for person, *_ in gallery.people():
            if views := gallery.pictures(person):
                for index, view in enumerate(views):
                    archive.writestr(_member(person.id, index), view.png, ZIP_STORED)
                points = [view.points for view in views]
                people.append(
                    _Person(*person, points, learnt.get(person.id, []), cautions.get(person.id, 0))
                )
        settings = {
            k: getattr(config, k) for k in PORTABLE if getattr(config, k) != getattr(default, k)
        }
        archive.writestr(MANIFEST, msgspec.json.encode(_Manifest(1, people, settings)))
        with closing(Ledger(base.state_path)) as ledger, ledger.transaction():
            rows = {table: ledger.rows(table) for table in _Counts.__struct_fields__}
        archive.writestr(COUNTS, msgspec.json.encode(rows))
    return len(people)


def restore(base: Config, file: IO[bytes], label: str) -> Imported:
    """Add what this node lacks. Nothing changes unless the whole archive is sound."""
    try:
        _check_size(file)
        with ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"it unpacks to over {MAX_BYTES >> 30} GB")
            return _restore(base, archive)
    except InputError as error:
        raise InputError(f"{label}: {error}; nothing was imported") from error
    except (
        BadZipFile,
        KeyError,
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
        struct.error,
        zlib.error,
        msgspec.DecodeError,
    ) as error:
        raise InputError(f"{label}: not an EdgeID export, or a damaged one: {error}") from error


def _restore(base: Config, archive: ZipFile) -> Imported:
    text = _read(archive, MANIFEST, MAX_JSON_BYTES)
    if (version := msgspec.json.decode(text, type=_Version).format) > 1:
        raise InputError(f"it has format {version}, and this EdgeID reads 1; upgrade EdgeID")
    manifest = msgspec.json.decode(text, type=_Manifest)
    counts = msgspec.json.decode(_read(archive, COUNTS, MAX_JSON_BYTES), type=_Counts)
    settings = {key: value for key, value in manifest.settings.items() if key in PORTABLE}
    checked(settings, "its settings: ")
    people = {Person(each.id, Person.named(each.name).name): each for each in manifest.people}

    def views(entry: _Person) -> Iterator[StoredView]:
        for index, points in enumerate(entry.points):
            yield checked_view(_read(archive, _member(entry.id, index), MAX_PNG_BYTES), points)

    added = Gallery(base.state_path).add(
        {person: views(entry) for person, entry in people.items()},
        "",
        [
            (p, key, checked_vector(vector))
            for p, entry in people.items()
            for key, vector in entry.learnt
        ],
        [(person, entry.caution) for person, entry in people.items() if entry.caution],
    )
    _restore_counts(base, counts)
    taken, now = saved.fill(base, settings), saved.applied(base)
    theirs = checked(settings, "")
    return Imported(
        len(people), added, taken, [k for k in settings if getattr(now, k) != getattr(theirs, k)]
    )


def _restore_counts(base: Config, counts: _Counts) -> None:
    """They keep their node's name, since a site's totals would otherwise count them twice."""
    if counts.watches:
        with closing(Ledger(base.state_path)) as ledger, ledger.transaction(write=True):
            ledger.fill("counts", counts.counts)
            ledger.fill("watches", [(*row[:-1], 0) for row in counts.watches])
            ledger.fill("occupancy", counts.occupancy)


def _check_size(file: IO[bytes]) -> None:
    """ZipFile reads the whole directory, so its size is looked at first."""
    if (size := file.seek(0, 2)) > MAX_BYTES:
        raise InputError(f"it is over {MAX_BYTES >> 30} GB")
    file.seek(max(size - 66_000, 0))
    _, found, end = file.read().rpartition(b"PK\x05\x06")
    if found and int.from_bytes(end[8:12], "little") > MAX_DIRECTORY_BYTES:
        raise InputError("it has too many members")


def _read(archive: ZipFile, name: str, most: int) -> bytes:
    member = archive.getinfo(name)
    if member.file_size > most or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise InputError(f"{name} is over {most >> 10} KB, or is packed in an unknown way")
    with archive.open(member) as file:
        return file.read(most)


def _member(person: str, index: int) -> str:
    return f"views/{person}/{index}.png"
