import shutil
import signal
import subprocess

import pytest

from edge.events import Event, Presence
from edge.pipeline import Result
from edge.publish import mqtt
from edge.urls import Url
from tests.commands import daemon, edgeid, events_in, logged, wait_for
from tests.stories import ADA

only_mosquitto = pytest.mark.parametrize("broker", ["mosquitto"], indirect=True)
NOBODY = {"count": 0, "names": [], "unknown": 0}


def output_to(broker):
    return mqtt.MqttOutput(Url.parse(broker.url, "mqtt", ("mqtt",)), "hall")


def arrival(number):
    nameless = dict.fromkeys(("name", "person", "confidence"))
    event = Event(
        id="", type="appeared", node="hall", time="", frame=0, track=number, box=(), **nameless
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
    wait_for(lambda: len(late.messages) >= 2)
    assert (late.payloads("availability"), late.payloads("presence")) == (["offline"], [NOBODY])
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
        wait_for(lambda heard=listener: heard.payloads("availability") == ["online"])
        wait_for(lambda heard=listener: heard.payloads("presence"))
        assert listener.payloads("presence")[-1]["count"] == number
        if number == 1:
            broker.close()
            wait_for(lambda: not output._connected)
    output.close()


@pytest.mark.parametrize("broker", ["amqtt"], indirect=True)
def test_with_no_broker_a_file_is_still_read_and_the_run_fails(broker, visit, ada):
    done = edgeid("run", "--source", visit, "--mqtt", broker.url)
    assert done.returncode == 1
    assert "has not taken the events: Connection refused" in done.stderr
    assert '"name": "Ada"' in done.stdout


@pytest.mark.parametrize("broker", ["amqtt"], indirect=True)
def test_with_no_broker_a_camera_goes_on_and_stops_cleanly(broker, camera, ada, tmp_path):
    events = tmp_path / "events.jsonl"
    with daemon("--source", camera.url, "--mqtt", broker.url, "--events", events) as process:
        wait_for(lambda: logged(events, "identified"))
        process.terminate()
        assert process.wait(30) == 0
        assert "3 events were not delivered" in process.stderr.read()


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
def test_tls_verifies_the_broker(broker, visit, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=broker -addext"
    names = ["subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    broker.start(f"allow_anonymous true\nkeyfile {key}\ncertfile {certificate}")
    command = ["run", "--source", visit, "--mqtt", broker.url.replace("mqtt", "mqtts")]
    assert "certificate verify failed" in edgeid(*command).stderr
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert edgeid(*command).returncode == 0
