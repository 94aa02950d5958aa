"""`edgeid fleet`."""

import json
import secrets
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from edge import people, private
from edge.cli.status import local_time
from edge.config import Config
from edge.errors import EdgeError, InputError
from edge.fleet import membership
from edge.fleet.records import Record, key_of
from edge.fleet.replica import Replica
from edge.node import saved
from edge.recognize.gallery import Gallery
from edge.status import daemons

NO_FLEET = "this node is in no fleet; see `edgeid fleet create` and `edgeid fleet join`"
NAMES_SHOWN = 12


def create(arguments: Namespace, config: Config) -> None:
    """In a fleet already, it writes that fleet's token again."""
    key = membership.stored_key(config.state_path)
    _issue(arguments.file, key.secret if key else secrets.token_bytes(32), config)
    print(
        f"Wrote the token of {'this' if key else 'a new'} fleet to "
        f"{arguments.file}. Keep it secret."
    )
    print(f"On each other node: edgeid fleet join {arguments.file.name}")


def rotate(arguments: Namespace, config: Config) -> None:
    if not membership.stored_key(config.state_path):
        raise InputError(NO_FLEET)
    _issue(arguments.file, secrets.token_bytes(32), config)
    print(f"This node now has a new key, whose token is in {arguments.file}.")
    print(f"On each node that is to stay: edgeid fleet join {arguments.file.name}")


def _issue(path: Path, secret: bytes, config: Config) -> None:
    if path.exists() or not path.parent.is_dir():
        raise InputError(f"{path}: name a new file, in a folder that exists")
    records = Replica(Gallery(config.state_path)).records().values()
    forgotten = {each.key: each.generation & ~1 for each in records if each.generation > 1}
    private.write(path, msgspec.json.encode(membership.Token(1, secret, forgotten)) + b"\n")
    membership.adopt(config.state_path, secret)


def join(arguments: Namespace, config: Config) -> None:
    token, replica = membership.read_token(arguments.file), Replica(Gallery(config.state_path))
    shared, here = replica.shared(), [each.person for each in replica.gallery.people()]
    records, unlike = _surveyed(token.secret, config, {k for k, r in shared.items() if r.enrolled})
    ends = [Record(key, generation & ~1) for key, generation in token.forgotten.items()]
    ends += [Record(r.key, r.generation & ~1) for r in records.values() if r.generation > 1]
    floors = {r.key: r.generation for r in sorted(ends, key=lambda r: r.generation)}
    own = {key_of(p.id): p for p in here}
    gone = [
        p
        for key, p in own.items()
        if floors.get(key, 0) > (shared[key].generation | 1 if key in shared else 1)
    ]
    theirs = {key: record.name for key, record in records.items() if record.enrolled}
    _list("From the fleet", (name for key, name in theirs.items() if key not in own))
    _list("To the fleet", (p.name for key, p in own.items() if key not in theirs and p not in gone))
    _list(
        "On both, so their views add up",
        (p.name for key, p in own.items() if key in theirs and p not in gone),
    )
    _list("Forgotten by the fleet, so erased here", (p.name for p in gone))
    if unlike and not arguments.merge:
        raise InputError(
            f"the fleet's {', '.join(unlike)} has another face than this node's; forget one or "
            "enrol them under another name, or add --merge if they are one person"
        )
    if arguments.dry_run or (gone and sys.stdin.isatty() and input("Join? [y/N] ").lower() != "y"):
        print("Nothing was changed.")
        return
    replica.merge(ends)
    for person in gone:
        people.erase_traces(config, person)
    membership.adopt(config.state_path, token.secret)
    print("Joined. The galleries merge while the daemon runs with a broker.")


def _surveyed(
    secret: bytes, config: Config, shared: set[str]
) -> tuple[dict[str, Record], list[str]]:
    from edge.fleet.joining import survey
    from edge.mqtt.access import Access

    if not (access := Access.of(saved.applied(config))):
        print(
            "No broker is set, so the fleet's people cannot be shown. People with one name merge."
        )
        return {}, []
    try:
        records, unlike = survey(access, secret, config, shared)
    except EdgeError as error:
        print(f"The fleet's people cannot be shown: broker {access.url}: {error}.")
        return {}, []
    return records, [person.name for person in unlike]


def _list(title: str, names: Iterable[str]) -> None:
    if found := sorted(names):
        more = f", and {len(found) - NAMES_SHOWN} more" * (len(found) > NAMES_SHOWN)
        print(f"{title} ({len(found)}): {', '.join(found[:NAMES_SHOWN])}{more}")


def leave(arguments: Namespace, config: Config) -> None:
    membership.path_in(config.state_path).unlink(missing_ok=True)
    print("This node is in no fleet. Its gallery stays as it is.")


def status(arguments: Namespace, config: Config) -> None:
    answer: dict[str, Any] = {"member": bool(membership.stored_key(config.state_path))}
    for daemon in daemons(config.state_path) if answer["member"] else ():
        if (told := daemon.call("fleet"))["member"]:
            answer = told
    if arguments.json:
        print(json.dumps(answer, indent=2))
    elif "nodes" in answer:
        print("\n".join(_lines(answer)))
    else:
        print(
            "This node is in a fleet, but no daemon runs here with a broker."
            if answer["member"]
            else NO_FLEET.capitalize()
        )


def _lines(fleet: dict[str, Any]) -> Iterator[str]:
    site, dropped = fleet["site"], fleet["dropped"]
    link = "Connected" if fleet["connected"] else "Cut off from the broker"
    yield f"{link}; {fleet['people']} enrolled"
    yield (
        f"Occupancy {site['occupancy']}; today {site['today']['in']} in, {site['today']['out']} out"
    )
    for node in fleet["nodes"]:
        state = f"online, {node['in_view']} in view" if node["online"] else "offline"
        yield (
            f"  {node['node']}: {state}, "
            f"{'in step' if node['in_step'] else 'out of step'}, {node['version']}"
        )
    for seen in sorted(fleet["seen"], key=lambda seen: seen["name"]):
        when = "now" if seen["present"] else f"on {local_time(seen['time'])}"
        yield f"  {seen['name']}: at {seen['node']} {when}"
    yield f"Messages dropped: {dropped['bad']} bad, {dropped['newer']} from a newer release"
