import os
import shutil
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from edge.capture import jetson, picamera
from edge.capture.decoding import Optics, Picture
from edge.errors import CameraError

RED_YUV = (81, 90, 240)
IMX219 = [
    {"size": (640, 480), "bit_depth": 10, "crop_limits": (1000, 752, 1280, 960)},
    {"size": (1640, 1232), "bit_depth": 10, "crop_limits": (0, 0, 3280, 2464)},
    {"size": (1920, 1080), "bit_depth": 10, "crop_limits": (680, 692, 1920, 1080)},
    {"size": (3280, 2464), "bit_depth": 10, "crop_limits": (0, 0, 3280, 2464)},
]


def is_red(image):
    return np.abs(image.astype(int) - (0, 0, 255)).max() < 6


@pytest.mark.parametrize(("width", "size"), [(640, (1640, 1232)), (1920, (3280, 2464))])
def test_the_pi_sensor_shows_its_whole_field(width, size):
    assert picamera.whole_view(IMX219, width)["size"] == size


class PaddedCamera:
    """What libcamera's virtual pipeline cannot give: rows padded to 128, and a cable that fails."""

    sensor_modes, camera_controls = IMX219, ("FrameDurationLimits",)

    def __init__(self, number):
        self.frames, self.calls = 1, []
        PaddedCamera.last = self

    def __getattr__(self, name):
        return lambda *_: self.calls.append(name)

    def create_video_configuration(self, **streams):
        self.streams = streams

    def camera_configuration(self):
        return self.streams

    def captured_request(self, wait):
        self.frames -= 1
        if self.frames < 0:
            raise TimeoutError
        return self

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def make_array(self, stream):
        width, height = self.streams[stream]["size"]
        stride, planes = -(-width // 128) * 128, []
        for level, shrink in zip(RED_YUV, (1, 2, 2), strict=True):
            plane = np.zeros((height // shrink, stride // shrink), "u1")
            plane[:, : width // shrink] = level
            planes.append(plane.ravel())
        return np.concatenate(planes).reshape(-1, stride)


def test_pi_frames_lose_their_padding_and_a_timeout_closes_the_camera(monkeypatch):
    monkeypatch.setitem(
        sys.modules, "picamera2", SimpleNamespace(Picamera2=PaddedCamera, TimeoutError=TimeoutError)
    )
    monkeypatch.setitem(
        sys.modules, "libcamera", SimpleNamespace(ColorSpace=SimpleNamespace(Smpte170m=str))
    )
    pictures = picamera.pictures(0, (800, 600), (160, 120), 15)
    frame = Optics((160, 120)).frame(next(pictures), 0, 0, 0)
    assert (frame.grey.shape, frame.full.shape, frame.grey.min()) == ((120, 160), (600, 800, 3), 81)
    assert is_red(frame.full)
    assert is_red(frame.colour)
    with pytest.raises(CameraError, match="cable"):
        next(pictures)
    assert PaddedCamera.last.calls[-2:] == ["cancel_all_and_flush", "close"]


@pytest.mark.skipif(not shutil.which("gst-launch-1.0"), reason="GStreamer is not on PATH")
def test_jetson_frames_come_whole_and_in_colour_until_the_pipeline_ends(tmp_path, monkeypatch):
    stand_in = tmp_path / "gst-launch-1.0"
    swaps = (
        "s/nvarguscamerasrc sensor-id=0/videotestsrc pattern=red num-buffers=3/; "
        "s/(memory:NVMM)//; s/nvvidconv/videoconvert ! videoscale add-borders=0/"
    )
    real = shutil.which("gst-launch-1.0")
    stand_in.write_text(f'#!/bin/sh\necho chatter\nexec {real} $(echo "$@" | sed "{swaps}")\n')
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    pictures = jetson.pictures(0, (322, 240), 15)
    for _ in range(3):
        assert is_red(next(pictures).make_full())
    with pytest.raises(CameraError, match="ended"):
        next(pictures)


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
def test_rotation_and_mirroring_reach_both_sizes_alike(rotate, mirror):
    image = np.random.default_rng(0).integers(0, 255, (60, 80, 3), "u1")
    frame = Optics((320, 240), rotate, mirror).frame(
        Picture(image[..., 0], (80, 60), lambda: image), 0, 0, 0
    )
    expected = np.rot90(image, -rotate // 90)[:, :: -1 if mirror else 1]
    assert np.array_equal(frame.full, expected)
    assert np.array_equal(frame.grey, expected[..., 0])
    assert frame.full_size == expected.shape[1::-1]
