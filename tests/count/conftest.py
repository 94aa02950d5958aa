import time

import pytest


@pytest.fixture
def zone(monkeypatch):
    """Sets the local time zone, by a POSIX rule."""

    def choose(rule):
        monkeypatch.setenv("TZ", rule)
        time.tzset()

    yield choose
    monkeypatch.undo()
    time.tzset()
