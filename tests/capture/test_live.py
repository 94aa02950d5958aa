import threading

import pytest

from edge.capture.live import LiveSource


def test_a_slow_reader_gets_only_the_newest_frame():
    taken, caught_up = threading.Event(), threading.Event()

    def frames(stop):
        yield "first"
        taken.wait()
        yield from ["stale", "staler", "newest"]
        caught_up.set()

    reader = filter(None, LiveSource(frames, 25))
    assert next(reader) == "first"
    taken.set()
    caught_up.wait()
    assert list(reader) == ["newest"]


def test_a_failure_on_the_capture_thread_reaches_the_reader():
    def frames(stop):
        raise RuntimeError("broken")

    with pytest.raises(RuntimeError, match="broken"):
        list(LiveSource(frames, 25))
