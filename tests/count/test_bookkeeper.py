import sqlite3
import time
from contextlib import closing

import numpy as np
import pytest

from edge.config import Config
from edge.count import bookkeeper
from edge.count.ledger import Ledger
from edge.count.totals import Count
from edge.errors import EdgeError
from edge.events import Presence
from edge.pipeline import Result
from tests.commands import wait_for
from tests.stories import frame_of


class Shop:
    def __init__(self):
        self.config, self.told = Config(node="shop", lines=("door=0,0,1,1",)), []
        self.keeper = bookkeeper.Bookkeeper(self.config, self.told.append, live=True)

    def see(self, arrivals=0, at=None):
        frame = frame_of(np.zeros((2, 2, 3), "u1"))
        frame.captured_at = at or time.time()
        counts = [Count(frame.captured_at, "in", "door", 1)] * arrivals
        self.keeper.write(frame, Result([], Presence(), [], counts=counts))

    def close(self):
        self.keeper.write(None, Result([], Presence(), []))
        self.keeper.close()


def stored(read):
    with closing(Ledger(Config().state_path)) as ledger, ledger.transaction():
        return read(ledger)


def test_an_idle_camera_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(bookkeeper, "POLL_S", 0.002)
    with closing(Shop()) as shop:
        shop.see(1)
        wait_for(lambda: stored(lambda ledger: ledger.lifetime("shop")))
        files = [tmp_path / "state/counts.sqlite3", tmp_path / "state/counts.sqlite3-wal"]
        before = [path.read_bytes() for path in files]
        for _ in range(50):
            shop.see()
            time.sleep(0.002)
        assert [path.read_bytes() for path in files] == before


def test_a_clock_that_jumps_leaves_a_gap():
    with closing(Shop()) as shop:
        for at in (1000, 1005, 9000, 9002):
            shop.see(at=at)
    watches = stored(Ledger.watches)
    assert [watch[3:] for watch in watches] == [(1000, 1005, False), (9000, 9002, False)]


def test_a_damaged_ledger_is_left_alone_and_what_was_counted_is_saved_later(tmp_path, caplog):
    path = tmp_path / "state/counts.sqlite3"
    path.parent.mkdir()
    path.write_bytes(b"not a database" * 100)
    with closing(Shop()) as shop:
        shop.see(2)
        assert "counting goes on" in caplog.text
        assert (shop.told, path.read_bytes()) == ([], b"not a database" * 100)
        path.unlink()
        assert wait_for(lambda: shop.told)[-1]["lines"]["door"]["lifetime"]["in"] == 2
    assert stored(lambda ledger: ledger.lifetime("shop"))[0].people == 2


def test_a_newer_format_is_refused(tmp_path):
    Shop().close()
    with closing(sqlite3.connect(tmp_path / "state/counts.sqlite3")) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(EdgeError, match="has format 2"):
        stored(Ledger.watches)
