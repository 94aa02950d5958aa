"""Framing on the face clips, beside a crop that follows raw detections; and what it costs."""

import tempfile
import threading
import time
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from edge.arrays import Array
from edge.capture.files import VideoFile
from edge.capture.live import Replay
from edge.demo import scene
from edge.events import Presence
from edge.geometry import Box
from edge.pipeline import Result
from edge.publish.framed import FramedVideo
from edge.publish.video import VideoWriter
from tools.evaluation.clips import FACE_CLIPS, cut_first_frame
from tools.evaluation.contenders import Baseline, Contender, run

RAW_HEIGHT_FACES, HD = 2.2, (1280, 720)


class Shots(NamedTuple):
    """A value for each frame."""

    inside: Array
    zoom: Array
    acceleration: Array  # of x, y, w or h, in pixels a frame; only of the clips at 30 fps


def windows_of(contender: Contender, video: Path, size: tuple[int, int], frames: int) -> Array:
    if not isinstance(contender, Baseline):
        with tempfile.NamedTemporaryFile() as crops:
            run(contender, video, options=["--crops", crops.name])
            return np.loadtxt(crops.name, delimiter=",")
    faces = {int(row[0]) - 1: Box(*row[2:6]) for row in reversed(run(contender, video).rows)}
    windows, window = [], Box(0, 0, *size)
    for index in range(frames):
        if face := faces.get(index):
            height = min(max(RAW_HEIGHT_FACES * face.h, size[1] / 2), size[1])
            x, y, w, h = Box.around(face.centre - (1 + 1j), height * size[0] / size[1], height)
            window = Box(min(max(x, 0), size[0] - w), min(max(y, 0), size[1] - h), w, h)
        windows.append(window)
    return np.array(windows)


def score_framing(shared: Path, contender: Contender) -> Shots:
    clips = []
    for clip in FACE_CLIPS:
        video = shared / f"data/single/{clip}.mp4"
        truth = np.loadtxt(video.with_suffix(".txt"), delimiter=",")
        with closing(VideoFile(video, (320, 240))) as file:
            size, fps = next(iter(file)).full_size, file.fps
        windows = windows_of(contender, video, size, len(truth))
        starts, ends = np.maximum(truth[:, :2], 0), np.minimum(truth[:, :2] + truth[:, 2:], size)
        inside = (starts >= windows[:, :2]) & (ends <= windows[:, :2] + windows[:, 2:] + 0.02)
        jolts = abs(np.diff(windows, 2, axis=0)).max(1) if round(fps) == 30 else np.zeros(0)
        clips.append((inside.all(1), size[0] / windows[:, 2], jolts))
    return Shots(*map(np.concatenate, zip(*clips, strict=True)))


def film_speaker(path: Path) -> None:
    ends = (0.25 + 0.3j, 0.75 + 0.3j)
    walks = [
        scene.Walk(
            scene.COLLINS, 5 * leg, 5 * leg + 5, *ends[:: (-1) ** leg], (24, 24), 1, scene.BLUE
        )
        for leg in range(4)
    ]
    scene.film(path, walks, 20, HD, 30)


def framed_cores(contender: Contender, video: Path) -> float:
    """The share of a core that the whole command takes at 30 fps."""
    first, options = video.with_stem("first"), ["--framed", video.with_stem("framed")]
    frames = cut_first_frame(video, first) - 1
    whole, start_up = (run(contender, each, options=options).cpu_s for each in (video, first))
    return (whole - start_up) / frames * 30


def framed_delays_ms(video: Path) -> Array:
    """From a frame's result until its encoded picture is written, at a camera's pace."""
    given, done, write = [], [], VideoWriter.write

    def timed(*arguments: object) -> None:
        write(*arguments)
        done.append(time.perf_counter())

    result = Result([], Presence(), [], window=Box(100.3, 50.7, 800, 450))
    with (
        patch.object(VideoWriter, "write", timed),
        closing(VideoFile(video, (320, 240))) as file,
        closing(FramedVideo(str(video.with_stem("framed")), HD, 30, live=False)) as output,
    ):
        for frame in islice(Replay(file)(threading.Event()), 150):
            given.append(time.perf_counter())
            output.write(frame, result)
    return 1000 * (np.array(done) - given)
