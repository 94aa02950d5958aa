"""`edgeid track`."""

import gc
from argparse import Namespace
from contextlib import closing

from edge.capture.files import VideoFile
from edge.config import Config
from edge.errors import InputError
from edge.geometry import Box
from edge.track.fusion.tracker import ObjectTracker


def track(arguments: Namespace, config: Config) -> None:
    try:
        box = Box(*map(float, arguments.box.split(",")))
    except (TypeError, ValueError):
        raise InputError(f"--box {arguments.box[:60]!r}: expected X,Y,W,H in pixels") from None
    tracker = ObjectTracker()
    gc.freeze()  # or each full collection would walk numba's objects
    with closing(VideoFile(arguments.video, (1 << 16, 1 << 16))) as video:
        for frame in video:
            if frame.index:
                box = tracker.update(frame.full)
            else:
                try:
                    tracker.init(frame.full, box)
                except ValueError as error:
                    raise InputError(f"--box {arguments.box}: {error}") from error
            print(",".join(f"{round(value, 2):g}" for value in box))
