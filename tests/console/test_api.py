import json
import shutil
import socket
import subprocess

import cv2
import numpy as np
import pytest
from prometheus_client.parser import text_string_to_metric_families

from edge.console.readings import READINGS
from edge.node.controls import COMMANDS
from tests.commands import edgeid, logged, wait_for
from tests.stories import ADA

CALLS = [f"api/{name}" for name in (*READINGS, *COMMANDS, "export", "import", "upload")]
STREAMS = ["metrics", "stream/live.jpg", "stream/framed.mjpg"]


def test_nothing_is_given_without_the_right_token_or_to_another_site(node):
    for path in (*CALLS, *STREAMS, ""):
        assert node.ask(path, token=None)[0] == 401
    for path in CALLS:
        assert node.ask(path, b"{}", token="viewer")[0] == 403
    assert node.ask("api/status", Origin="http://elsewhere.test")[0] == 403
    assert node.ask("api/status", Host=f"rebound.test:{node.port}")[0] == 403
    assert node.ask("api/privacy?on=true")[0] == 405
    assert node.ask("api/upload?name=A", b"", **{"Content-Length": str(1 << 30)})[0] == 413
    assert node.ask("api/settings", b'{"changes": {"events": "/tmp/x"}}')[0] == 400
    assert [node.ask("api/status", token="guess")[0] for _ in range(12)][9:] == [401, 429, 429]
    assert node.ask("api/status", Origin=node.url)[0] == 200
    assert edgeid("console").stdout.splitlines()[0] == node.link
    edgeid("console", "--renew")
    wait_for(lambda: node.ask("api/status")[0] != 200)
    node.process.terminate()
    assert node.tokens.owner not in node.process.stderr.read()


def test_streams_and_metrics_take_the_read_only_token_and_a_stalled_viewer_harms_nobody(node):
    request = (
        f"GET /stream/framed.mjpg?token={node.tokens.viewer} HTTP/1.0\r\nHost: localhost\r\n\r\n"
    )
    with (
        socket.create_connection(("127.0.0.1", node.port)) as stalled,
        socket.create_connection(("127.0.0.1", node.port)) as viewer,
    ):
        for each in (stalled, viewer):
            each.sendall(request.encode())
        wait_for(lambda: logged(node.events, "unknown"))
        data = b""
        while data.count(b"--frame") < 30:
            data += viewer.recv(1 << 16)
    jpeg = data.split(b"--frame")[-2].partition(b"\r\n\r\n")[2]
    assert cv2.imdecode(np.frombuffer(jpeg, "u1"), 1).shape == (240, 320, 3)
    families = text_string_to_metric_families(node.ask("metrics", token="viewer")[1].decode())
    assert {f.name: f.samples[0].value for f in families if f.samples}["edgeid_people_in_view"] == 1
    node.call("privacy", on=True)
    assert cv2.imdecode(np.frombuffer(node.ask("stream/live.jpg")[1], "u1"), 1).std() < 1


def test_a_stranger_is_enrolled_renamed_marked_wrong_and_carried_in_a_backup(node):
    wait_for(lambda: logged(node.events, "unknown"))
    assert node.call("strangers") == {"strangers": []}
    node.call("settings", changes={"keep_strangers": True})
    (stranger,) = wait_for(lambda: node.call("strangers")["strangers"])
    node.call("enroll_stranger", track=stranger["track"], name="Ada")
    wait_for(lambda: node.names() == ["Ada"])
    assert (
        node.call("potentials")["tracks"][0]["tags"][0][0]
        == node.call("synapses")["names"][0]
        == "Ada"
    )
    assert json.loads(node.ask("api/upload?name=Ada", ADA.read_bytes())[1])["added"] == 1
    node.call("delete_view", name="Ada", view=node.call("views", name="Ada")["views"][0]["view"])
    node.call("rename", name="Ada", to="Zoë")
    wait_for(lambda: node.names() == ["Zoë"])
    node.call("wrong", track=stranger["track"])
    wait_for(lambda: [t["reason"] for t in node.call("live")["tracks"]] == ["no match"])
    assert [e["reason"] for e in logged(node.events, "retracted")] == ["renamed", "wrong"]
    backup = node.ask("api/export")[1]
    node.call("forget", name="Zoë")
    wait_for(lambda: not any(event["name"] for event in node.call("events")["events"]))
    assert node.ask("api/import?file=x.zip", backup[:-99])[0] == 400
    assert node.ask("api/import", backup)[0] == 200
    assert [person["name"] for person in node.call("people")["people"]] == ["Zoë"]


def test_the_broker_rotation_and_recognition_are_set_and_outlast_a_kill(node, mosquitto):
    listener = mosquitto.start().listen()
    assert node.ask("api/broker", b'{"address": "http://x"}')[0] == 400
    node.call("broker", address=mosquitto.url, user="node", password="s3cr3t@/%41")
    node.call("settings", changes={"mirror": True, "recognition": False})
    wait_for(lambda: listener.latest("availability") == "online")
    node.kill()
    node.start()
    wait_for(lambda: listener.payloads("availability") == ["online", "offline", "online"])
    wait_for(lambda: [t["reason"] for t in node.call("live")["tracks"]] == ["recognition off"])
    assert "s3cr3t" not in json.dumps(node.call("setup"))
    node.call("settings", changes={"rotate": 90})
    wait_for(
        lambda: cv2.imdecode(np.frombuffer(node.ask("stream/live.jpg")[1], "u1"), 1).shape[0] == 320
    )


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not on PATH")
def test_ffmpeg_reads_the_framed_stream_as_obs_is_told_to(node):
    wait_for(lambda: node.call("live")["picture"])
    source = ["-f", "mpjpeg", "-i", f"{node.url}/stream/framed.mjpg?token={node.tokens.viewer}"]
    sink = ["-frames:v", "3", "-f", "rawvideo", "-pix_fmt", "gray", "-"]
    options = ["-v", "error", "-http_proxy", "", "-analyzeduration", "100000"]
    assert len(subprocess.check_output(["ffmpeg", *options, *source, *sink])) == 3 * 320 * 240
