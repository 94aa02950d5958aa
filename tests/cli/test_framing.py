"""Framing, positions and `edgeid track`, through the installed command."""

import json
import runpy
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
import pyvirtualcam

from edge.demo import scene
from edge.events import Presence
from edge.framing.composition import MEDIUM_SHARE
from edge.geometry import Box
from edge.pipeline import Result
from edge.publish.framed import FramedVideo, cropped
from tests.cameras import rtsp_server
from tests.commands import daemon, edgeid, free_port, logged, wait_for
from tests.stories import ADA, frame_of

SQUASH = Path(__file__).parents[2] / "examples/squash.py"


@pytest.fixture(scope="module")
def speaker(tmp_path_factory):
    path = tmp_path_factory.mktemp("speaker") / "speaker.mp4"
    scene.film(path, [scene.Walk(ADA, 0, 5, 0.25 + 0.3j, 0.3 + 0.3j)], 5)
    return path


def pictures(path):
    with av.open(str(path)) as video:
        return [picture.to_ndarray(format="bgr24") for picture in video.decode()]


def test_the_framed_file_shows_the_crops_and_loses_no_frame(speaker, tmp_path):
    options = "--framed", "framed.mkv", "--crops", "crops.txt", "--framed-size", "256x144"
    assert edgeid("run", "--source", speaker, *options, cwd=tmp_path).returncode == 0
    crops, framed = (
        np.loadtxt(tmp_path / "crops.txt", delimiter=","),
        pictures(tmp_path / "framed.mkv"),
    )
    assert len(crops) == len(framed) == 75
    assert (crops[0].tolist(), crops[-1, 2]) == (
        [0, 30, 320, 180],
        pytest.approx(MEDIUM_SHARE * 320, abs=10),
    )
    x, y, w, h = map(round, crops[-1])
    expected = cv2.resize(pictures(speaker)[-1][y : y + h, x : x + w], (256, 144))
    assert cv2.absdiff(framed[-1], expected).mean() < 6


@pytest.mark.parametrize("width", [40, 200])
def test_a_crop_moves_by_fractions_of_a_pixel(width):
    ramp = np.tile(np.arange(251, dtype="u1")[:, None], (201, 1, 3)) * 1.0
    for x in (10, 10.25, 10.5):
        crop = cropped(ramp.astype("f4"), Box(x, 0, width, width), (40, 40))
        assert crop.mean() == pytest.approx(x + width / 2 - 0.5, abs=0.1)


def test_the_mode_is_switched_over_mqtt_and_the_window_and_positions_are_told(broker, camera):
    listener = broker.start().listen()
    options = "--mqtt", broker.url, "--node", "hall", "--positions", "mqtt"
    with daemon("--source", camera.url, *options):
        wait_for(lambda: any(told["window"][2] < 0.9 for told in listener.payloads("framing")))
        listener.send("set/framing", "sideways")
        listener.send("set/framing", "off")
        wait_for(
            lambda: listener.payloads("framing")[-1] == {"mode": "off", "window": [0, 0, 1, 1]}
        )
        assert [result["ok"] for result in listener.payloads("result")] == [False, True]
        assert len(listener.payloads("positions")[0]["tracks"][0]["face"]) == 4


@pytest.mark.skipif(not shutil.which("mediamtx"), reason="MediaMTX is not on PATH")
def test_rtsp_is_opened_again_after_the_server_restarts_and_events_carry_on(camera, tmp_path):
    port, events = free_port(), tmp_path / "events.jsonl"
    url = f"rtsp://127.0.0.1:{port}/framed"

    def size():
        try:
            with av.open(url, options={"rtsp_transport": "tcp"}, timeout=5) as stream:
                picture = next(stream.decode())
                return picture.width, picture.height
        except av.FFmpegError:
            return None

    with ExitStack() as server:
        server.enter_context(rtsp_server(port, tmp_path))
        options = "--framed", url, "--framed-size", "128x72", "--events", events
        with daemon("--source", camera.url, *options):
            assert wait_for(size) == (128, 72)
            server.close()
            assert edgeid("enroll", "Ada", ADA).returncode == 0
            wait_for(lambda: logged(events, "identified"))
            with rtsp_server(port, tmp_path):
                assert wait_for(size) == (128, 72)


def test_a_virtual_camera_gets_the_pictures(monkeypatch):
    """Through pyvirtualcam, with a backend in place of the kernel's module."""
    sent = []

    class Backend:
        def __init__(self, **settings):
            sent.append(settings)

        send, close = staticmethod(sent.append), staticmethod(lambda: None)

    monkeypatch.setattr(pyvirtualcam.camera, "BACKENDS", {"test": Backend})
    with closing(FramedVideo("virtualcam", None, 15, live=True)) as output:
        blue = frame_of(np.full((47, 63, 3), (255, 0, 0), "u1"))
        output.write(blue, Result([], Presence(), [], window=Box(0, 0, 32, 24)))
    assert (sent[0]["width"], sent[0]["height"], sent[1][:3].tolist()) == (64, 48, [255, 0, 0])


def test_two_faces_play_squash(visit):
    lines = edgeid("run", "--source", visit, "--positions", "-").stdout
    shown = subprocess.run([sys.executable, SQUASH], input=lines, capture_output=True, text=True)
    assert "A, track 1: 0   B, track 2: 0" in shown.stdout
    both = next(m for m in map(json.loads, lines.splitlines()) if len(m["tracks"]) == 2)
    game = runpy.run_path(str(SQUASH))["Game"]()
    for tenth in range(50):
        game.step(both | {"time": f"2027-01-02T09:30:{tenth / 10:06.3f}Z"})
    assert sum(player.points for player in game.players) >= 1


def test_track_prints_the_given_box_and_then_one_a_frame(speaker):
    lines = edgeid("track", speaker, "--box", "64,52,32,40").stdout.splitlines()
    assert (len(lines), lines[0]) == (75, "64,52,32,40")
    assert Box(*map(float, lines[-1].split(","))).iou(Box(80, 52, 32, 40)) > 0.8
