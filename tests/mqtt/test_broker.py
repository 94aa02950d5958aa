import shutil
import signal
import subprocess
import time
from contextlib import closing

import pytest

from edge.config import Config
from edge.events import Event, Presence
from edge.mqtt import outbox
from edge.mqtt.access import Access
from edge.mqtt.broker import Broker
from edge.node.board import Board
from edge.pipeline import Result
from tests.commands import daemon, edgeid, events_in, logged, settings_file, wait_for
from tests.stories import ADA

only_mosquitto = pytest.mark.parametrize("broker", ["mosquitto"], indirect=True)
NOBODY = {"count": 0, "names": [], "unknown": 0}


def output_to(broker, live=False):
    config = Config(node="hall", mqtt=broker.url)
    return Broker(Access.of(config), Board(config, live), lambda *_: {})


def arrival(number):
    nameless = dict.fromkeys(("name", "person", "confidence"))
    event = Event(
        id=str(number),
        type="appeared",
        node="hall",
        time="",
        frame=0,
        track=number,
        box=(),
        **nameless,
    )
    return Result([event], Presence(number), [])


def test_the_installed_command_tells_a_real_broker_the_name(broker, visit):
    listener = broker.start().listen()
    assert edgeid("enroll", "Zoë", ADA).returncode == 0
    done = edgeid("run", "--source", visit, "--mqtt", broker.url, "--node", "hall")
    assert done.returncode == 0
    wait_for(lambda: listener.payloads("availability") == ["online", "offline"])
    events = listener.payloads("events")
    assert events == events_in(done.stdout)
    assert [event["name"] for event in events if event["type"] == "identified"] == ["Zoë"]
    assert {"count": 2, "names": ["Zoë"], "unknown": 1} in listener.payloads("presence")
    assert {message.qos for message in listener.messages} == {1}
    late = broker.listen()
    wait_for(lambda: late.payloads("availability") and late.payloads("presence"))
    assert (late.latest("availability"), late.latest("presence")) == ("offline", NOBODY)
    assert late.payloads("events") == []


def test_a_killed_daemon_is_declared_offline_by_its_will(broker, camera, ada):
    listener = broker.start().listen()
    with daemon("--source", camera.url, "--mqtt", broker.url, "--node", "hall"):
        wait_for(
            lambda: {"count": 1, "names": ["Ada"], "unknown": 0} in listener.payloads("presence")
        )
        assert listener.payloads("availability") == ["online"]
    wait_for(lambda: listener.payloads("availability") == ["online", "offline"])


@only_mosquitto
def test_events_outlast_a_frozen_broker_in_order_and_presence_ends_up_fresh(broker):
    listener, output = broker.start().listen(), output_to(broker)
    output.flush()
    broker.signal(signal.SIGSTOP)
    for number in range(1, 301):
        output.write(None, arrival(number))
    broker.signal(signal.SIGCONT)
    output.flush()
    output.close()
    wait_for(lambda: "offline" in listener.payloads("availability"))
    assert [event["track"] for event in listener.payloads("events")] == list(range(1, 301))
    assert listener.payloads("presence")[-1]["count"] == 300


def test_state_is_restored_on_a_broker_that_starts_late_or_restarts(broker):
    output = output_to(broker)
    for number in (1, 2):
        output.write(None, arrival(number))
        broker.start()
        output.flush()
        listener = broker.listen()
        wait_for(lambda heard=listener: heard.latest("availability") == "online")
        wait_for(lambda heard=listener: heard.payloads("presence"))
        assert listener.payloads("presence")[-1]["count"] == number
        if number == 1:
            broker.close()
            wait_for(lambda: not output.connected)
    output.close()


@pytest.mark.parametrize("broker", ["amqtt"], indirect=True)
def test_with_no_broker_a_file_is_still_read_and_the_run_fails(broker, visit, ada):
    done = edgeid("run", "--source", visit, "--mqtt", broker.url)
    assert done.returncode == 1
    assert "has not taken the events: Connection refused" in done.stderr
    assert '"name": "Ada"' in done.stdout


@pytest.mark.parametrize("broker", ["amqtt"], indirect=True)
def test_with_no_broker_a_camera_goes_on_and_its_events_come_after_a_restart(
    broker, camera, ada, tmp_path
):
    events = tmp_path / "events.jsonl"
    with daemon(
        "--source", camera.url, "--mqtt", broker.url, "--events", events, "--node", "hall"
    ) as process:
        wait_for(lambda: logged(events, "identified"))
        process.terminate()
        assert process.wait(30) == 0
    listener = broker.start().listen()
    with daemon("--source", camera.url, "--mqtt", broker.url, "--node", "hall"):
        wait_for(lambda: len(listener.payloads("events")) >= 3)
    assert [e["id"] for e in listener.payloads("events")[:3]] == [
        e["id"] for e in events_in(events.read_text())
    ]


@only_mosquitto
def test_a_password_is_used_and_a_wrong_one_is_named_but_not_shown(broker, visit, tmp_path):
    passwords = tmp_path / "passwords"
    subprocess.run(["mosquitto_passwd", "-c", "-b", passwords, "node", "s3cr3t@/#"], check=True)
    broker.start(f"password_file {passwords}")
    right, wrong = (broker.url.replace("//", f"//node:{p}@") for p in ("s3cr3t@/#", "s3cr3t"))
    assert edgeid("run", "--source", visit, "--mqtt", right).returncode == 0
    refused = edgeid("run", "--source", visit, "--mqtt", wrong)
    assert refused.returncode == 1
    assert "Not authorized" in refused.stderr
    assert "s3cr3t" not in refused.stderr


@only_mosquitto
@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not on PATH")
def test_tls_verifies_the_broker_and_shows_a_client_certificate(broker, visit, tmp_path):
    for who in ("broker", "node"):
        request = (
            f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN={who} -addext "
            "subjectAltName=IP:127.0.0.1"
        )
        files = f" -keyout {who}.key -out {who}.pem"
        subprocess.run((request + files).split(), check=True, capture_output=True, cwd=tmp_path)
    lines = [
        f"keyfile {tmp_path}/broker.key",
        f"certfile {tmp_path}/broker.pem",
        f"cafile {tmp_path}/node.pem",
    ]
    broker.start("\n".join(["allow_anonymous true", "require_certificate true", *lines]))

    def checked(**values):
        settings_file(
            tmp_path, source=str(visit), mqtt=broker.url.replace("mqtt", "mqtts"), **values
        )
        return next(line for line in edgeid("doctor").stdout.splitlines() if "broker" in line)

    assert "certificate verify failed" in checked()
    assert checked(mqtt_ca="../broker.pem").startswith("FAIL")
    assert checked(
        mqtt_ca="../broker.pem", mqtt_cert="../node.pem", mqtt_key="../node.key"
    ).startswith("ok")
    assert edgeid("run").returncode == 0


@pytest.mark.parametrize("place", ["password.txt", "mqtt-password"])
def test_a_password_comes_from_a_file_or_a_credential(tmp_path, monkeypatch, place):
    (tmp_path / place).write_bytes(" p@ss é\r\n".encode("utf-8-sig"))
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    file = str(tmp_path / place) if place == "password.txt" else None
    access = Access.of(Config(mqtt="mqtt://node@broker", mqtt_password_file=file))
    assert access.password == " p@ss é"
    assert "p@ss" not in repr(access)


def test_events_of_an_outage_outlast_a_kill_and_come_in_order_marked_late(
    mosquitto, camera, ada, tmp_path
):
    events, stored = tmp_path / "events.jsonl", outbox.path_in(tmp_path / "state")
    options = "--source", camera.url, "--mqtt", mosquitto.url, "--node", "hall"
    with daemon(*options, "--events", events):
        wait_for(lambda: stored.exists() and b"identified" in stored.read_bytes())
        time.sleep(outbox.LATE_S)
    listener, raised = mosquitto.start().listen(), events_in(events.read_text())
    with daemon(*options):
        wait_for(lambda: listener.payloads("visits"))
        wait_for(lambda: b"identified" not in stored.read_bytes())
    assert listener.payloads("events")[:2] == [event | {"late": True} for event in raised[:2]]
    assert [visit["time"] > raised[1]["time"] for visit in listener.payloads("visits")] == [True]


def test_the_outbox_is_bounded_and_keeps_the_newest(tmp_path, monkeypatch):
    monkeypatch.setattr(outbox, "MAX_STORED", 50)
    box = outbox.Outbox(tmp_path, "hall", lambda _: True)
    for number in range(120):
        box.add(arrival(number).events[0])
    assert box.close() == 0
    with closing(outbox.Outbox(tmp_path, "hall", lambda _: True)) as box:
        assert [each.event.track for each in box.batch()] == list(range(70, 120))


def test_with_a_damaged_outbox_events_still_flow(mosquitto, tmp_path):
    (tmp_path / "state").mkdir()
    outbox.path_in(tmp_path / "state").write_bytes(damaged := b"not a database" * 99)
    listener = mosquitto.start().listen()
    with closing(output_to(mosquitto, live=True)) as output:
        output.write(None, arrival(1))
        wait_for(lambda: listener.payloads("events"))
    assert outbox.path_in(tmp_path / "state").read_bytes() == damaged


def test_a_second_node_with_the_same_name_is_refused_and_the_first_stays_online(
    mosquitto, camera, tmp_path
):
    listener = mosquitto.start().listen()
    options = "--source", camera.url, "--mqtt", mosquitto.url, "--node", "hall"
    with daemon(*options):
        wait_for(lambda: listener.payloads("availability"))
        second = edgeid("run", *options, "--state-dir", tmp_path / "clone")
        assert (second.returncode, "--node NAME" in second.stderr) == (2, True)
        assert listener.payloads("availability") == ["online"]
        again = edgeid("run", "--source", camera.url)
        assert (again.returncode, "already running on this camera" in again.stderr) == (2, True)
