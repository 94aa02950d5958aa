"""Listing and forgetting people, as the command line, the console and MQTT all do it."""

import time
from contextlib import suppress
from functools import partial
from typing import Any

from edge import faults
from edge.config import Config
from edge.errors import EdgeError
from edge.events import timestamp
from edge.history import History
from edge.mqtt import outbox
from edge.node import saved
from edge.recognize.gallery import Gallery, Person

SETTLE_S = 0.3


def listed(gallery: Gallery) -> list[dict[str, Any]]:
    return [
        {
            "name": person.name,
            "person": person.id,
            "views": views,
            "learnt": learnt,
            "enrolled": timestamp(since),
        }
        for person, views, since, learnt in gallery.people()
    ]


def forget(config: Config, name: str) -> Person:
    """The traces go first, so that a kill leaves none without an owner to forget again."""
    gallery = Gallery(config.state_path)
    person = gallery.find(name)
    with suppress(EdgeError):
        erase_traces(config, person)
    gallery.forget(person.name)
    try:
        erase_traces(config, person)
    except EdgeError as error:
        raise EdgeError(f"{person.name} is forgotten, but traces may remain: {error}") from error
    return person


def erase_all(config: Config, people: list[Person]) -> None:
    """For a daemon that finds them gone. It waits for what was on its way to the disk."""
    time.sleep(SETTLE_S)
    for person in people:
        with faults.borne("forgetting", "traces of somebody forgotten may remain"):
            erase_traces(config, person)


def erase_traces(config: Config, person: Person) -> None:
    """One damaged store does not keep the others from being cleaned."""
    failure = None
    for erase in (
        partial(History(config.state_path).erase, person.id),
        partial(outbox.erase, config.state_path, person.id),
        partial(saved.drop, config, "framing", f"follow:{person.name}"),
    ):
        try:
            erase()
        except EdgeError as error:
            failure = error
    if failure:
        raise failure
