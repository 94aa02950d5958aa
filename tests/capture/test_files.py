import shutil
import subprocess
from contextlib import closing
from unittest.mock import patch

import numpy as np
import pytest

from edge.capture.cameras import find_camera
from edge.capture.files import VideoFile
from edge.config import Config
from edge.enrol.enrolment import read_images
from edge.errors import InputError
from edge.publish.video import VideoWriter

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not on PATH")


def write(path, times, shape=(480, 640)):
    """Red on the left, blue on the right."""
    image = np.zeros((*shape, 3), "u1")
    image[:, : shape[1] // 2, 2] = image[:, shape[1] // 2 :, 0] = 255
    with closing(VideoWriter.to_file(path, 10)) as video:
        for time_s in times:
            video.write(image, time_s)
    return path


def read(path, size=(320, 240)):
    with closing(VideoFile(path, size)) as video:
        return list(video)


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", *arguments], check=True)


@pytest.mark.parametrize(
    ("shape", "size"), [((480, 640), (320, 240)), ((720, 1280), (320, 180)), ((90, 100), (100, 90))]
)
def test_a_frame_has_both_sizes_in_blue_green_red(tmp_path, shape, size):
    (frame,) = read(write(tmp_path / "a:b%d.mp4", [0], shape))
    assert (frame.size, frame.full.shape[:2]) == (size, shape)
    assert frame.colour[10, 10] == pytest.approx([0, 0, 255], abs=8)
    assert frame.grey[10, 10] > frame.grey[10, -10]


def test_a_variable_rate_file_keeps_its_clock(tmp_path):
    times = [0, 0.1, 0.15, 1.0, 1.04]
    frames = read(write(tmp_path / "a.mkv", times))
    assert [frame.time_s for frame in frames] == pytest.approx(times, abs=0.002)
    assert frames[3].captured_at - frames[0].captured_at == pytest.approx(1, abs=0.002)


def test_tags_that_are_not_utf_8_do_no_harm(tmp_path):
    path = write(tmp_path / "a.mp4", [0])
    path.write_bytes(path.read_bytes().replace(b"VideoHandler", b"Vid\xe9oHandler"))
    assert len(read(path)) == 1


def test_joined_recordings_never_run_backwards(tmp_path):
    part = write(tmp_path / "a.ts", np.arange(5) / 10).read_bytes()
    (tmp_path / "both.ts").write_bytes(part * 2)
    times = [frame.time_s for frame in read(tmp_path / "both.ts")]
    assert len(times) == 10
    assert (np.diff(times) > 0).all()


@needs_ffmpeg
def test_a_phone_clip_is_turned_as_players_turn_it(tmp_path):
    tagged, turned = tmp_path / "tagged.mp4", tmp_path / "turned.mp4"
    ffmpeg("-i", write(tmp_path / "a.mp4", [0]), "-c", "copy", "-metadata:s:v", "rotate=90", tagged)
    ffmpeg("-i", tagged, turned)
    (ours,), (theirs,) = read(tagged), read(turned)
    assert ours.full.shape == theirs.full.shape
    assert np.abs(ours.full.astype(int) - theirs.full).mean() < 3
    assert np.abs(ours.grey.astype(int) - theirs.grey).mean() < 3
    assert np.abs(next(read_images(tagged)).astype(int) - theirs.full).mean() < 3


@needs_ffmpeg
def test_a_file_cut_short_gives_its_frames_and_then_says_so(tmp_path, visit):
    path, frames = tmp_path / "cut.mp4", []
    ffmpeg("-i", visit, "-c", "copy", "-movflags", "faststart", path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="cut short"):
        frames.extend(VideoFile(path, (320, 240)))
    assert 10 < len(frames) < 75


@pytest.mark.parametrize(
    ("platform", "source", "opened"),
    [
        ("linux", "webcam", ("/dev/video0", "v4l2")),
        ("linux", "webcam:2", ("/dev/video2", "v4l2")),
        ("linux", "/dev/video11", ("/dev/video11", "v4l2")),
        ("darwin", "webcam:1", ("1:none", "avfoundation")),
    ],
)
def test_webcams_are_found_by_name(monkeypatch, platform, source, opened):
    monkeypatch.setattr("sys.platform", platform)
    with patch("edge.capture.streams._pictures") as opener:
        find_camera(Config(source=source, capture_size="1280x720")).pictures()
    address, format, options = opener.call_args.args
    assert (address, format, options["video_size"]) == (*opened, "1280x720")
    assert find_camera(Config(source="webcam.mp4")) is None
