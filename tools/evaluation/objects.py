"""`edgeid track` and its levels, on every clip that has one box a frame, beside OpenCV's CSRT."""

import time
import timeit
from collections import Counter
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np

from edge.arrays import Array
from edge.capture.files import VideoFile
from edge.geometry import ious
from edge.track import expert, kalman
from edge.track.fusion.tracker import LEVELS, ObjectTracker
from tools.evaluation.clips import cut_first_frame
from tools.evaluation.contenders import EDGEID, measure
from tools.evaluation.tables import Rows

ABLATIONS = {
    "Filters alone": ("filters",),
    "And the RVM": ("rvm", "filters"),
    "And model fusion": LEVELS,
}
_CSRT = """
import sys, cv2
cv2.setNumThreads(1)
video = cv2.VideoCapture(sys.argv[1], cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
box, tracker = [round(float(x)) for x in sys.argv[3].split(",")], cv2.TrackerCSRT_create()
tracker.init(video.read()[1], box)
print(*box, sep=",")
while (image := video.read()[1]) is not None:
    found, new = tracker.update(image)
    print(*(box := new if found else box), sep=",")
"""


def clips_in(shared: Path) -> dict[Path, Array]:
    videos = sorted(shared.glob("data/single/*.mp4"))
    return {video: np.loadtxt(video.with_suffix(".txt"), delimiter=",") for video in videos}


def auc(boxes: Array, truth: Array) -> float:
    """The area under OTB's success curve."""
    return float((ious(boxes, truth).diagonal()[:, None] > np.linspace(0, 1, 21)).mean())


def track(video: Path, truth: Array, csrt_python: Path | None = None) -> tuple[Array, float]:
    """The boxes, and the command's CPU seconds."""
    program = [csrt_python, "-c", _CSRT] if csrt_python else [*EDGEID, "track"]
    lines, cpu_s, _ = measure([*program, video, "--box", ",".join(map(str, truth[0]))])
    return np.loadtxt(lines, delimiter=",", ndmin=2), cpu_s


def commands_rows(shared: Path, csrt_python: Path | None, scratch: Path) -> Rows:
    """Each column is a command: CSRT's if there is one, and then ours."""
    pythons, first = [*filter(None, [csrt_python]), None], scratch / "first.mp4"
    scores, cpu_s, frames = [], np.zeros(len(pythons)), 0
    for video, truth in clips_in(shared).items():
        frames += cut_first_frame(video, first) - 1
        runs = [track(video, truth, python) for python in pythons]
        cpu_s += [run[1] - track(first, truth, p)[1] for run, p in zip(runs, pythons, strict=True)]
        scores.append([auc(boxes, truth) for boxes, _ in runs])
        yield [video.stem, *(f"{score:.3f}" for score in scores[-1])]
    yield ["Mean AUC", *(f"{score:.3f}" for score in np.mean(scores, 0))]
    yield ["CPU a frame", *(f"{1000 * total / frames:.2f} ms" for total in cpu_s)]


def ablation_rows(shared: Path) -> Rows:
    scores: dict[str, list[float]] = {title: [] for title in ABLATIONS}
    used, cpu_s = {title: Counter[str]() for title in ABLATIONS}, Counter[str]()
    for video, truth in clips_in(shared).items():
        with closing(VideoFile(video, (320, 240))) as file:
            first, *rest = (frame.full for frame in file)
        for title, levels in ABLATIONS.items():
            tracker, boxes, started = ObjectTracker(levels), [truth[0]], time.process_time()
            tracker.init(first, truth[0])
            for image in rest:
                boxes.append(tracker.update(image))
                used[title][tracker.level] += 1
            cpu_s[title] += time.process_time() - started
            scores[title].append(auc(np.array(boxes), truth))
    for title, frames in used.items():
        shares = ", ".join(f"{frames[level] / frames.total():.0%}" for level in LEVELS)
        cost = f"{1000 * cpu_s[title] / frames.total():.2f} ms"
        yield [title, f"{np.mean(scores[title]):.3f}", f"{min(scores[title]):.3f}", shares, cost]


def rvm_step_us(shared: Path) -> float:
    """On David's face, five frames after its training."""
    video = shared / "data/single/David.mp4"
    x, y, w, h = clips_in(shared)[video][0]
    with closing(VideoFile(video, (320, 240))) as file:
        first, *_, later = (frame.grey for frame in islice(file, 6))
    pose = np.array([x + w / 2, y + h / 2, np.log(w * h) / 2, 0])
    trained, state = expert.train(first, pose), kalman.start(pose, np.ones(4), np.ones(4))
    return 1e3 * timeit.timeit(lambda: expert.step(later, state.copy(), *trained), number=1000)
