"""Tracking and counting on the crowd clips, scored by TrackEval."""

from collections import Counter
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge.arrays import Array
from edge.capture.files import VideoFile
from edge.count.shapes import Shape, cross, parse
from edge.geometry import ious
from tools.evaluation.contenders import Baseline, Contender, run

CROWD_CLIPS = ("PETS09-S2L1", "TUD-Campus", "ADL-Rundle-6")
PETS_PX = (320, 240)
LINES = (
    "west=0.25,0,0.25,1",
    "inner-west=0.4,0,0.4,1",
    "inner-east=0.7,0,0.7,1",
    "east=0.85,0,0.85,1",
    "level=0,0.55,1,0.55",
    "slant=0.2,0.2,0.7,0.9",
)


class Scores(NamedTuple):
    idf1: float  # how often people are rightly identified
    switches: int  # how often they are lost and found under another id
    mota: float
    hota: float


def score_tracks(truth: Array, tracks: Array) -> Scores:
    """Both are MOTChallenge rows."""
    from trackeval.metrics import CLEAR, HOTA, Identity

    frames = range(1, int(truth[:, 0].max()) + 1)
    data: dict[str, object] = {"num_timesteps": len(frames)}
    for side, rows in {"gt": truth, "tracker": tracks}.items():
        ids, numbered = np.unique(rows[:, 1], return_inverse=True)
        data[f"{side}_ids"] = [numbered[rows[:, 0] == frame] for frame in frames]
        data[f"num_{side}_ids"], data[f"num_{side}_dets"] = len(ids), len(rows)
    boxes = ((truth[truth[:, 0] == n, 2:6], tracks[tracks[:, 0] == n, 2:6]) for n in frames)
    data["similarity_scores"] = [ious(a, b) for a, b in boxes]
    clear, identity = (
        kind({"PRINT_CONFIG": False}).eval_sequence(data) for kind in (CLEAR, Identity)
    )
    hota = HOTA().eval_sequence(data)["HOTA"].mean()
    return Scores(identity["IDF1"], int(clear["IDSW"]), clear["MOTA"], hota)


def truth_of(shared: Path, clip: str) -> Array:
    rows = np.loadtxt(shared / f"data/crowd/{clip}.gt.txt", delimiter=",")
    return rows[rows[:, 6] > 0]


def score_crowd(shared: Path, contender: Contender, clip: str, *, given: bool) -> Scores:
    """From the clip's pixels, or from the detections that are given with it."""
    video = shared / f"data/crowd/{clip}.mp4"
    if given and isinstance(contender, Baseline):
        rows = _byte_track(video)
    else:
        options = ["--detections", video.with_suffix(".det.txt")] * given
        rows = run(contender, video, options=options, bodies=True).rows
    return score_tracks(truth_of(shared, clip), np.array([row[:6] for row in rows]).reshape(-1, 6))


def _byte_track(video: Path) -> list[list[float]]:
    """The baseline's tracker, on the given detections."""
    from supervision import Detections
    from trackers import ByteTrackTracker

    given, rows = np.loadtxt(video.with_suffix(".det.txt"), delimiter=","), []
    with closing(VideoFile(video, PETS_PX)) as file:
        tracker = ByteTrackTracker(frame_rate=file.fps)
    for frame in range(1, int(given[:, 0].max()) + 1):
        x, y, w, h, score = given[given[:, 0] == frame, 2:7].T
        boxes = np.column_stack([x, y, x + w, y + h])
        found = tracker.update(Detections(boxes, confidence=score, class_id=np.zeros(len(x), int)))
        for box, id in zip(
            found.xyxy, () if found.tracker_id is None else found.tracker_id, strict=False
        ):
            rows += [[frame, id, *box[:2], *(box[2:] - box[:2])]] * int(id >= 0)
    return rows


def labelled_crossings(truth: Array, line: Shape) -> Counter[str]:
    """Every step of a labelled path's feet across the line, with no hysteresis."""
    start, end = line.fitted(PETS_PX).points
    crossings: Counter[str] = Counter()
    for person in np.unique(truth[:, 1]):
        x, y, w, h = truth[truth[:, 1] == person, 2:6].T
        for a, b in pairwise(x - 1 + w / 2 + 1j * (y - 1 + h)):
            before, after = (cross(end - start, point - start) < 0 for point in (a, b))
            if before != after and cross(b - a, start - a) * cross(b - a, end - a) <= 0:
                crossings["in" if after else "out"] += 1
    return crossings


def count_crossings(shared: Path, contender: Contender) -> Counter[tuple[str, str]]:
    options = [part for line in LINES for part in ("--line", line)]
    events = run(contender, shared / "data/crowd/PETS09-S2L1.mp4", options=options).events
    return Counter((e["line"], e["direction"]) for e in events if e["type"] == "crossed")


def true_crossings(shared: Path) -> Counter[tuple[str, str]]:
    truth = truth_of(shared, CROWD_CLIPS[0])
    return Counter(
        {
            (line.name, direction): count
            for line in parse("line", LINES)
            for direction, count in labelled_crossings(truth, line).items()
        }
    )
