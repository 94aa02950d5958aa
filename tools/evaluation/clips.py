"""Boxing and CPU, on the clips that have one face's box for each frame."""

from collections import Counter
from pathlib import Path

import av

from edge.geometry import Box
from tools.evaluation.contenders import Contender, Metered, run

FACE_CLIPS = (
    "David", "DavidIndoorNew", "Dudek", "FaceOcc1", "FaceOcc2", "Jumping", "DragonBaby", "Biker",
    "Sail",
)  # fmt: skip
MIN_IOU = 0.3


def score_boxes(shared: Path, contender: Contender, clip: str) -> Counter[str]:
    """Frames, those where a box overlaps the truth, and every other box."""
    video = shared / f"data/single/{clip}.mp4"
    lines = video.with_suffix(".txt").read_text().split()
    truth = [Box(*map(float, line.split(","))) for line in lines]
    rows = run(contender, video).rows
    boxed = {
        frame
        for frame, _, x, y, w, h, *_ in rows
        if Box(x - 1, y - 1, w, h).iou(truth[int(frame) - 1]) >= MIN_IOU
    }
    return Counter(frames=len(truth), boxed=len(boxed), false=len(rows) - len(boxed))


def time_frames(
    contenders: list[Metered], videos: list[Path], people: Path | None, repeats: int, bodies: bool
) -> list[tuple[float, float]]:
    """Each contender's CPU milliseconds a frame, and its peak resident megabytes.

    The contenders take turns, and the least of each one's repeats counts.
    """
    cpu_s, peak_mb, frames = [0.0] * len(contenders), [0.0] * len(contenders), 0
    for video in videos:
        rounds = [
            [run(each, video, people, bodies=bodies) for each in contenders] for _ in range(repeats)
        ]
        for index, runs in enumerate(zip(*rounds, strict=True)):
            meters = [event for each in runs for event in each.events if event["type"] == "meter"]
            cpu_s[index] += min(meter["cpu_s"] for meter in meters)
            peak_mb[index] = max(peak_mb[index], *(each.peak_mb for each in runs))
        frames += meters[0]["frames"]
    return [(1000 * total / frames, peak) for total, peak in zip(cpu_s, peak_mb, strict=True)]


def cut_first_frame(video: Path, target: Path) -> int:
    """Returns the number of frames in the video."""
    with av.open(str(video)) as source, av.open(str(target), "w") as copy:
        packets = [packet for packet in source.demux(video=0) if packet.size]
        packets[0].stream = copy.add_stream_from_template(source.streams.video[0])
        copy.mux(packets[0])
    return len(packets)
