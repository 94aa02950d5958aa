"""The installed command, on live sources."""

import json
import shutil
import signal
from typing import get_args

import pytest

from edge.demo import scene
from edge.events import Event, EventType
from tests.cameras import PASSWORD, rtsp_server
from tests.commands import SCHEMA, daemon, edgeid, free_port, logged, running, wait_for
from tests.stories import ADA


@pytest.fixture
def events(tmp_path):
    return tmp_path / "events.jsonl"


def test_a_running_daemon_picks_up_enrolment_and_forgetting(camera, events):
    with daemon("--source", camera.url, "--events", events) as process:
        wait_for(lambda: logged(events, "unknown"))
        assert edgeid("enroll", "Zoë", ADA).returncode == 0
        assert wait_for(lambda: logged(events, "identified"))[0]["name"] == "Zoë"
        assert edgeid("forget", "Zoë").returncode == 0
        assert wait_for(lambda: logged(events, "retracted"))[0]["reason"] == "forgotten"
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
    assert logged(events, "left")[-1]["reason"] == "stopped"


def test_a_camera_that_hangs_is_opened_again_and_its_password_is_never_shown(camera, ada, events):
    with daemon("--source", camera.url, "--events", events) as process:
        wait_for(lambda: logged(events, "identified"))
        camera.working.clear()
        assert wait_for(lambda: logged(events, "left"))[0]["reason"] == "camera_lost"
        log = [process.stderr.readline()]
        while "trying again" not in log[-1]:
            log.append(process.stderr.readline())
            assert log[-1]
        camera.working.set()
        wait_for(lambda: len(logged(events, "identified")) == 2)
        camera.working.clear()
        process.terminate()
        assert process.wait(30) == 0
        assert PASSWORD[:6] not in "".join(log) + process.stderr.read()


@pytest.mark.parametrize("source", ["/dev/video97", "rtsp://admin:s3cr3t@127.0.0.1:{port}/live"])
def test_an_unreachable_camera_is_retried(source):
    with daemon("--source", source.format(port=free_port())) as process:
        complaint = next(line for line in process.stderr if "camera" in line)
        assert "trying again" in complaint
        assert "s3cr3t" not in complaint
        process.terminate()
        assert process.wait(30) == 0


def test_the_schema_describes_every_field_and_type():
    assert set(SCHEMA["properties"]) == set(Event.__struct_fields__)
    assert SCHEMA["properties"]["type"]["enum"] == list(get_args(EventType))


def test_a_restart_adds_to_a_cameras_events(camera, events):
    events.write_text('{"type": "appeared"}\n')
    with daemon("--source", camera.url, "--events", events):
        wait_for(lambda: len(logged(events, "appeared")) == 2)


def test_realtime_plays_a_file_at_its_own_pace(visit, ada, events):
    with daemon("--source", visit, "--realtime", "--events", events) as process:
        assert wait_for(lambda: logged(events, "identified"))[0]["name"] == "Ada"
        assert not logged(events, "left")
        assert process.wait(60) == 0
    assert len(logged(events, "left")) == 2


def test_a_camera_keeps_what_it_learns_until_told_to_forget_it(ada, tmp_path):
    def learnt_after(*command):
        assert edgeid(*command).returncode == 0
        return json.loads(edgeid("people", "--json").stdout)[0]["learnt"]

    video = tmp_path / "far.mp4"
    scene.film(
        video, [scene.Walk(ADA, 0, 1.5, 0.3 + 0.5j, 0.5 + 0.5j, (9.5, 9.5))], 1.5, (160, 120)
    )
    assert learnt_after("run", "--source", video) == 0
    assert learnt_after("run", "--source", video, "--realtime", "--no-learning") == 0
    assert learnt_after("run", "--source", video, "--realtime") == 1
    assert learnt_after("forget", "--learnt") == 0


@pytest.mark.skipif(
    not (shutil.which("mediamtx") and shutil.which("ffmpeg")),
    reason="MediaMTX and ffmpeg are not both on PATH",
)
def test_a_face_is_named_from_rtsp(visit, ada, events, tmp_path):
    port = free_port()
    url = f"rtsp://127.0.0.1:{port}/hall"
    feed = ["-re", "-stream_loop", "-1", "-i", visit, "-c:v", "libx264", "-g", "15", "-bf", "0"]
    with (
        rtsp_server(port, tmp_path),
        running("ffmpeg", "-v", "error", *feed, "-f", "rtsp", "-rtsp_transport", "tcp", url),
        daemon("--source", url, "--events", events),
    ):
        assert wait_for(lambda: logged(events, "identified"))[0]["name"] == "Ada"
