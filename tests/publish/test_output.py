import threading

import pytest

from edge.errors import EdgeError
from edge.publish.output import Writer


def full_disk(item):
    raise OSError(28, "No space left on device")


def test_a_stalled_output_drops_its_own_items_and_says_so_once(caplog):
    released, written = threading.Event(), []
    writer = Writer("pipe", lambda item: released.wait() and written.append(item), backlog=5)
    for item in range(100):
        writer.put(item)
    released.set()
    writer.close(lambda: written.append("closed"))
    assert written[:5] == [0, 1, 2, 3, 4]
    assert written[-1] == "closed"
    assert len(written) <= 7
    assert caplog.messages == ["pipe: too slow, so some of it is dropped"]


def test_a_full_disk_fails_a_file_run_but_not_a_camera(caplog):
    with pytest.raises(EdgeError, match="out: cannot write: No space left"):
        Writer("out", full_disk, backlog=None).put(1)
    writer = Writer("out", full_disk, backlog=5)
    writer.put(1)
    writer.put(2)
    writer.close(lambda: None)
    assert caplog.messages == ["out: cannot write: No space left on device"]
