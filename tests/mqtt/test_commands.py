"""Commands over MQTT, to the installed daemon."""

import io
import zipfile

import pytest

from tests.commands import daemon, edgeid, settings_file, told, wait_for


@pytest.fixture
def listener(mosquitto, camera, tmp_path):
    settings_file(tmp_path, source=camera.url, mqtt=mosquitto.url, node="hall")
    return mosquitto.start().listen()


def test_what_is_dangerous_retained_large_or_hurried_is_refused(listener, ada):
    listener.send("set/privacy", "ON", retain=True)
    with daemon():
        assert "retained" in wait_for(lambda: listener.latest("result"))["error"]
        for name in ("enroll", "forget", "export"):
            assert "remote_commands" in listener.command(name, "Ada")["error"]
        assert "at most" in listener.command("framing", "x" * 2_000_000)["error"]
        assert not listener.command("framing", b"\xff")["ok"]
        assert not listener.command("reboot", "")["ok"]
        listener.flood("set/framing", "group", 500)
        wait_for(
            lambda: any("too many" in each.get("error", "") for each in listener.payloads("result"))
        )
        assert len(listener.payloads("result")) < 250
        assert listener.latest("privacy") == "OFF"
    assert len(ada.people()) == 1


def test_the_owner_may_allow_enrolling_exporting_and_forgetting(listener, tmp_path, gallery):
    with (tmp_path / "settings/edgeid.toml").open("a") as file:
        file.write("remote_commands = true")
    with daemon():
        wait_for(lambda: listener.payloads("events"))
        assert listener.command("enroll", "Zoë")["state"] == "running"
        wait_for(lambda: listener.latest("presence")["names"] == ["Zoë"])
        assert listener.command("export", "")["parts"] == 1
        (data,) = (m.payload for m in listener.messages if m.topic.endswith("hall/export"))
        assert "Zoë" in zipfile.ZipFile(io.BytesIO(data)).read("edgeid.json").decode()
        assert listener.command("forget", "Zoë")["ok"]
    assert gallery.people() == []


def test_privacy_closes_the_camera_outlasts_a_restart_and_holds_if_set_on_the_node(
    listener, camera
):
    with daemon():
        wait_for(lambda: listener.payloads("events"))
        assert listener.command("privacy", "ON")["ok"]
        wait_for(lambda: not camera.viewers and listener.latest("events")["type"] == "left")
        assert listener.latest("events")["reason"] == "privacy"
    with daemon():
        wait_for(lambda: listener.payloads("availability") == ["online", "offline", "online"])
        assert (told("status")[0]["privacy"], camera.viewers) == ("remote", set())
        assert edgeid("privacy", "on").stdout == "on\n"
        assert "on the node" in listener.command("privacy", "OFF")["error"]
        assert (listener.latest("privacy"), camera.viewers) == ("ON", set())
        edgeid("privacy", "off")
        wait_for(lambda: listener.latest("events")["type"] != "left")


def test_a_stalled_camera_shows_in_health_and_availability_and_recovers(listener, camera):
    with daemon():
        wait_for(lambda: listener.payloads("events"))
        camera.working.clear()
        wait_for(lambda: listener.latest("availability") == "offline")
        wait_for(lambda: listener.latest("health")["camera"] == "lost")
        assert listener.latest("health")["faults"]
        camera.working.set()
        wait_for(lambda: listener.latest("availability") == "online")
        wait_for(lambda: listener.latest("health")["faults"] == [])


def test_forgetting_leaves_no_trace_though_the_broker_was_down(mosquitto, camera, ada, tmp_path):
    keeping = f"allow_anonymous true\npersistence true\npersistence_location {tmp_path}/"
    settings_file(tmp_path, source=camera.url, mqtt=mosquitto.url, node="hall")
    id, listener = ada.find("Ada").id, mosquitto.start(keeping).listen()

    def traces():
        files = [path.read_bytes() for path in ada.path.parent.iterdir() if path.is_file()]
        return [data for data in files if id.encode() in data or b"Ada" in data]

    def retained():
        return [t for t, data in mosquitto.retained().items() if id in t or b"Ada" in data]

    with daemon() as process:
        wait_for(lambda: listener.latest(f"people/{id}") == "ON")
        assert listener.command("framing", "follow:Ada")["ok"]
        wait_for(lambda: len(retained()) == 5)
        mosquitto.stop()
        process.terminate()
        assert process.wait(30) == 0
    assert len(traces()) == 3  # the gallery, the history and the outbox
    assert edgeid("forget", "Ada").returncode == 0
    assert traces() == []
    listener = mosquitto.start(keeping).listen()
    assert retained()
    with daemon():
        wait_for(lambda: not retained())
        assert not any(event["name"] for event in listener.payloads("events"))
