"""What is wrong just now. A fault is logged when it begins and ends, and shown in health."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from edge.errors import EdgeError

log = logging.getLogger(__name__)

_current: dict[str, str] = {}


def report(subject: str, message: str) -> None:
    if _current.get(subject) != message:
        _current[subject] = message
        log.error("%s", message, extra={"EDGEID_FAULT": subject})


def clear(subject: str, message: str | None = None) -> None:
    if _current.pop(subject, None) and message:
        log.info("%s", message, extra={"EDGEID_MENDED": subject})


def current() -> dict[str, str]:
    return _current.copy()


@contextmanager
def borne(subject: str, consequence: str) -> Iterator[None]:
    """An EdgeError becomes a fault, which lasts until the block next succeeds."""
    try:
        yield
    except EdgeError as error:
        report(subject, f"{error}; {consequence}")
    else:
        clear(subject, f"{subject}: working again")
