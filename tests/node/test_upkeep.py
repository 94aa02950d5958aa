"""What keeps a node going unattended, through the installed command."""

import json
import os
import shutil
import signal
import socket
import time

import psutil
import pytest

from edge.node import tokens
from tests.commands import daemon, edgeid, logged, settings_file, told, wait_for


def faults():
    health = (told("status", "--config", os.devnull) or [{}])[0].get("health")
    return " ".join(health["faults"]) if health else ""


def test_sighup_applies_new_settings_and_keeps_the_old_if_they_are_bad(camera, tmp_path):
    events = tmp_path / "events.jsonl"
    file = settings_file(tmp_path, source=camera.url, events=str(events))
    with daemon() as process:
        wait_for(lambda: logged(events, "appeared"))
        good = file.read_text() + 'lines = ["door=0.45,0,0.45,1"]\n'
        file.write_text("lines = 3")
        process.send_signal(signal.SIGHUP)
        wait_for(lambda: "as they were" in faults())
        file.write_text(good)
        process.send_signal(signal.SIGHUP)
        assert wait_for(lambda: logged(events, "crossed"))[0]["track"] == 1
        wait_for(lambda: not faults())
        file.write_text(good + 'node = "porch"\nsize = "160x120"\n')
        process.send_signal(signal.SIGHUP)
        wait_for(lambda: len(logged(events, "appeared")) == 2)
    assert [(e["node"], e["track"]) for e in logged(events, "appeared")][1] == ("porch", 2)


def test_systemd_hears_of_readiness_progress_and_stopping(camera, tmp_path, monkeypatch):
    pytest.importorskip("systemd.daemon", reason="systemd-python is not installed")
    monkeypatch.setenv("NOTIFY_SOCKET", f"@edgeid-test-{os.getpid()}")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0edgeid-test-{os.getpid()}")
        systemd.settimeout(60)
        heard = iter(lambda: systemd.recv(4096).decode(), None)
        with daemon("--source", camera.url) as process:
            assert next(heard) == "READY=1"
            assert next(m for m in heard if "1 in view" in m).startswith("WATCHDOG=1\nSTATUS=")
            # Opening a pipe that nobody reads wedges the loop, and no other thread.
            os.mkfifo(pipe := tmp_path / "pipe")
            settings_file(tmp_path, events=str(pipe))
            process.send_signal(signal.SIGHUP)
            assert next(m for m in heard if "RELOADING" in m)
            systemd.settimeout(2.5)
            with pytest.raises(TimeoutError):
                next(heard)
            systemd.settimeout(60)
            with pipe.open():
                assert next(heard) == "READY=1"
                process.terminate()
                assert "STOPPING=1" in heard


def test_damaged_stores_and_models_are_named_and_left_alone_while_events_flow(camera, tmp_path):
    state, events, damage = tmp_path / "state", tmp_path / "events.jsonl", b"not a database" * 99
    (state / "models").mkdir(parents=True)
    names = ["gallery.sqlite3", "counts.sqlite3", "history.sqlite3", "settings.json", "fleet.json"]
    for name in (*names, "models/card.toml"):
        (state / name).write_bytes(damage)
    with daemon("--source", camera.url, "--events", events, "--line", "door=0.45,0,0.45,1"):
        wait_for(lambda: logged(events, "crossed"))
        wait_for(lambda: all(name in faults() for name in (*names, "card.toml")))
    assert all((state / name).read_bytes() == damage for name in names)
    checked = edgeid("doctor", "--source", camera.url)
    assert checked.returncode == 1
    assert "models pull" in checked.stdout
    assert "move the file away" in checked.stdout


def test_with_a_state_folder_that_cannot_be_written_events_flow(camera, tmp_path):
    (tmp_path / "file").touch()
    events = tmp_path / "events.jsonl"
    options = "--state-dir", tmp_path / "file/state", "--line", "door=0.45,0,0.45,1"
    with daemon(
        "--source", camera.url, "--events", events, *options, "--console", "--console-port", "0"
    ) as process:
        wait_for(lambda: logged(events, "crossed"))
        process.terminate()
        assert process.wait(30) == 0
        assert "Traceback" not in process.stderr.read()


def test_an_idle_node_writes_nothing_and_without_a_broker_connects_nowhere(
    ada, tmp_path, empty_room
):
    def stamps():
        return {path.name: path.stat().st_mtime_ns for path in ada.path.parent.iterdir()}

    with daemon("--source", empty_room, "--realtime", "--line", "door=0.5,0,0.5,1") as process:
        wait_for(lambda: (told("status") or [{}])[0].get("health"))
        before = stamps()
        time.sleep(3)
        assert stamps() == before
        assert psutil.Process(process.pid).net_connections("inet") == []


def test_live_enrolment_guides_and_the_history_tells_of_the_visit(camera, tmp_path):
    assert edgeid("enroll", "Ada", "--live").returncode == 1
    events = tmp_path / "events.jsonl"
    with daemon("--source", camera.url, "--events", events) as process:
        wait_for(lambda: logged(events, "appeared"))
        done = edgeid("enroll", "../a/b+#", "--live")
        assert (done.returncode, "to your left" in done.stdout) == (0, True)
        wait_for(lambda: logged(events, "identified"))
        assert edgeid("doctor").stdout.startswith("ok    camera       the daemon gets")
        process.terminate()
        process.wait(30)
    edgeid("rename", "../a/b+#", "李明")
    (visit,) = told("history", "李明")
    assert (visit["name"], visit["since"]) == ("李明", logged(events, "appeared")[0]["time"])
    assert visit["until"] > visit["since"]
    assert "李明" in edgeid("history").stdout


def test_a_cloned_state_folder_makes_its_own_tokens(tmp_path):
    own = tokens.load(tmp_path / "a")
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    clone = tokens.load(tmp_path / "b")
    assert tokens.load(tmp_path / "a") == own
    assert {own.owner, own.viewer}.isdisjoint({clone.owner, clone.viewer})


def test_bench_measures_this_machine():
    rows = json.loads(edgeid("bench", "--size", "160x120", "--json").stdout)
    assert len(rows) == 4
    assert all(row["cpu_ms"] > 0 for row in rows)
