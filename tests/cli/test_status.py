import json
import socket
import stat

from edge.status import address
from tests.commands import daemon, edgeid, logged, wait_for
from tests.stories import ADA, STRANGER


def faces(*options):
    done = edgeid("status", "--json", *options)
    return json.loads(done.stdout)[0]["faces"] if done.returncode == 0 else []


def reasons(*options):
    return [face["reason"] for face in faces(*options)]


def test_with_no_daemon_it_says_so(tmp_path):
    (tmp_path / "state").mkdir()
    with socket.socket(socket.AF_UNIX) as killed, address(tmp_path / "state/run-1.socket") as place:
        killed.bind(place)
    done = edgeid("status")
    assert (done.returncode, done.stdout) == (1, "")
    assert "no daemon" in done.stderr


def test_it_says_why_a_face_is_unnamed_as_the_gallery_changes(camera, tmp_path):
    state = tmp_path / ("a long name" * 12)
    options = "--state-dir", state
    with daemon("--source", camera.url, "--node", "hall", *options) as process:
        wait_for(lambda: reasons(*options) == ["nobody enrolled"])
        (place,) = state.glob("*.socket")
        assert stat.S_IMODE(place.stat().st_mode) == 0o600
        edgeid("enroll", "Grace", STRANGER, *options)
        wait_for(lambda: reasons(*options) == ["no match"])
        assert "px between the eyes: no match (" in edgeid("status", *options).stdout
        edgeid("enroll", "Ada", ADA, *options)
        wait_for(lambda: [face["name"] for face in faces(*options)] == ["Ada"])
        process.terminate()
        assert process.wait(30) == 0
    assert not place.exists()


def test_it_remembers_why_someone_left_unnamed(camera, tmp_path):
    events = tmp_path / "events.jsonl"
    with daemon("--source", camera.url, "--no-recognition", "--events", events):
        wait_for(lambda: logged(events, "appeared"))
        camera.working.clear()
        wait_for(lambda: logged(events, "left"))
        report = wait_for(lambda: "no frames" in (text := edgeid("status").stdout) and text)
    assert "Left unnamed:" in report
    assert "recognition off" in report
