"""Health, history and saved settings, with no daemon."""

import time

from msgspec.structs import replace

from edge import faults
from edge.config import Config
from edge.demo.scene import Walk
from edge.detect.faces import FaceDetector
from edge.history import DAY_S, History, Visit
from edge.node import health, saved
from edge.node.board import Board
from tests.stories import ADA, Story, spy


def test_a_hot_node_scans_less_until_it_has_cooled(tmp_path, monkeypatch):
    monkeypatch.setattr(health, "THERMAL", tmp_path)
    (tmp_path / "thermal_zone0").mkdir()
    board = Board(Config(), live=True)
    monitor, now, eases = health.Monitor(board), time.monotonic(), []
    for step, heat_c in enumerate((60, 81, 81, 75, 70, 70), 1):
        (tmp_path / "thermal_zone0/temp").write_text(f"{heat_c}000\n")
        monitor.check(now + 6 * step)
        eases.append(board.health.ease)
    assert eases == [1, 2, 3, 3, 2, 1]
    assert health.eased(1, busy=0.95, heat_c=None) == 2


def test_an_eased_node_scans_less_and_still_names(bundled):
    scans = []
    for ease in (1, health.MOST_EASE):
        story = Story(bundled)
        story.pipeline.sight.ease(ease)
        with spy(FaceDetector, "scan") as scan:
            story.play(
                [Walk(None, 0, 4, 0.1 + 0.2j, 0.9 + 0.2j, outfit=((9, 9, 99), (9, 9, 9)))], 4
            )
        scans.append(scan.call_count)
        assert ("identified", "Ada") in story.play(
            [Walk(ADA, 0, 3, 0.3 + 0.5j, 0.5 + 0.5j)], 3
        ).told
    assert scans[1] < 0.6 * scans[0]


def test_a_clock_that_jumps_is_reported(monkeypatch):
    monitor, real = health.Monitor(Board(Config(), live=True)), time.time
    monkeypatch.setattr(time, "time", lambda: real() - 3600)
    monitor.check(time.monotonic())
    assert "jumped by -3600 s" in faults.current()["clock"]


def test_history_keeps_its_days_and_a_journey_gets_its_name_later(ada):
    history, id, now = History(ada.path.parent), ada.find("Ada").id, time.time()
    history.note([Visit("old", "hall", now - 31 * DAY_S), Visit("new", "hall", now, journey="j")])
    history.note([], [("j", id)])
    assert [(v["name"], v["inferred"]) for v in history.listed(30)] == [("Ada", True)]
    history.note([], [("j", None)])
    history.prune("hall", now - 30 * DAY_S)
    assert [(v["name"], v["inferred"]) for v in history.listed(99)] == [(None, False)]


def test_a_saved_setting_holds_until_the_file_changes_beneath_it():
    base = Config(lines=("a=0,0,1,1",), doors=("a",))
    saved.store(base, saved.changed(base, {"lines": ["b=0,1,1,0"], "rotate": 90})[1])
    assert (saved.applied(base).lines, saved.applied(base).doors) == (("b=0,1,1,0",), ())
    edited = saved.applied(replace(base, lines=("a=0,0,1,0.5",)))
    assert (edited.lines, edited.rotate) == (("a=0,0,1,0.5",), 90)
    assert saved.applied(replace(base, node="another")).rotate == 0
