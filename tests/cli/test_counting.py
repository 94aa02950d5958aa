"""Counting through the installed command, a real broker and the stored totals."""

import csv
import io

import numpy as np
import pytest

from edge.demo import scene
from edge.demo.bodies import body_box
from tests.commands import daemon, edgeid, events_in, wait_for
from tests.stories import RED

SHOP = ("--line", "door=0.5,0,0.5,1", "--zone", "till=0.6,0,1,0,1,1,0.6,1", "--node", "hall")
WALK = scene.Walk(None, 0, 2, 0.2 + 0.2j, 0.8 + 0.2j, (3, 3), outfit=RED)


@pytest.fixture(scope="module")
def shopper(tmp_path_factory):
    """Two clips of one arrival: a short one, and one that goes on for a minute."""
    folder = tmp_path_factory.mktemp("shopper")
    scene.film(folder / "short.mp4", [WALK], 2, (160, 120), 10)
    scene.film(folder / "long.mp4", [WALK], 60, (160, 120), 10)
    return folder


def counted(listener, occupancy):
    def latest():
        told = listener.payloads("counts")
        return told and told[-1]["occupancy"] == occupancy and told[-1]

    return wait_for(latest)


def test_totals_survive_a_kill_and_hold_no_biometrics(broker, shopper, tmp_path):
    listener = broker.start().listen()
    options = (
        *SHOP,
        "--realtime",
        "--no-recognition",
        "--mqtt",
        broker.url,
        "--events",
        "/dev/null",
    )
    with daemon("--source", shopper / "long.mp4", *options):
        counted(listener, 1)
        wait_for(lambda: edgeid("occupancy").stdout == "1\n")
    assert edgeid("run", "--source", shopper / "short.mp4", *options).returncode == 0
    door = counted(broker.listen(), 2)["lines"]["door"]
    assert door["today"] == door["lifetime"] == {"in": 2, "out": 0}
    rows = list(csv.DictReader(io.StringIO(edgeid("report", "--by", "day", "--csv", "-").stdout)))
    assert [row["in"] for row in rows if row["name"] == "door"] == [""] * 13 + ["2"]
    assert "hall, zone till, by hour" in edgeid("report").stdout
    stored = {path.name for path in (tmp_path / "state").iterdir() if path.stat().st_size}
    assert stored <= {"counts.sqlite3", "history.sqlite3", "outbox.sqlite3"}


@pytest.mark.parametrize("broker", ["mosquitto"], indirect=True)
def test_occupancy_is_corrected_by_command_or_over_mqtt_but_not_by_a_retained_one(broker, shopper):
    listener = broker.start().listen()
    listener.send("set/occupancy", "99", retain=True)
    with daemon("--source", shopper / "long.mp4", *SHOP, "--realtime", "--mqtt", broker.url):
        counted(listener, 1)
        assert edgeid("occupancy", "7").returncode == 0
        counted(listener, 7)
        listener.send("set/occupancy", "-3")
        listener.send("set/occupancy", "4")
        counted(listener, 4)
        wait_for(lambda: edgeid("occupancy").stdout == "4\n")
        assert [result["ok"] for result in listener.payloads("result")] == [False, False, True]


def test_a_file_with_given_boxes_counts_and_stores_nothing(shopper, tmp_path):
    boxes = [body_box(*WALK.head(index / 10, (160, 120))) for index in range(20)]
    rows = [(index + 1, -1, x + 1, y + 1, w, h, 1) for index, (x, y, w, h) in enumerate(boxes)]
    np.savetxt(tmp_path / "det.txt", rows, delimiter=",")
    files = ("--detections", "det.txt", "--people-tracks", "tracks.txt")
    done = edgeid("run", "--source", shopper / "short.mp4", *SHOP, *files, cwd=tmp_path)
    events, tracks = events_in(done.stdout), np.loadtxt(tmp_path / "tracks.txt", delimiter=",")
    assert [event["type"] for event in events] == [
        "appeared",
        "crossed",
        "entered",
        "exited",
        "left",
    ]
    assert (events[1]["line"], events[1]["direction"]) == ("door", "in")
    assert set(tracks[:, 1]) == {events[0]["track"]}
    assert tracks[:, 2:6] == pytest.approx(np.array(rows)[:, 2:6], abs=2)
    assert not (tmp_path / "state").exists()
    assert "nothing has been counted" in edgeid("report").stderr
