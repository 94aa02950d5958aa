"""Run a contender, and print the CPU that all its threads took for the frames after the first.

    python -m tools.evaluation.metered paced|unpaced VIDEO BASELINE_SCRIPT|edgeid ARGUMENT...

The start-up of a process varies by more than a short clip costs, so it cannot be subtracted.
"""

import json
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any


def metered(frames: Iterable[Any], fps: float = 0) -> Iterator[Any]:
    """With a rate, each frame waits for its time."""
    began = time.monotonic()
    for index, frame in enumerate(frames):
        if fps:
            time.sleep(max(began + index / fps - time.monotonic(), 0))
        yield frame
        if not index:
            first_s = time.process_time()
    reading = {"type": "meter", "cpu_s": time.process_time() - first_s, "frames": index}
    print(json.dumps(reading), flush=True)


def main() -> None:
    pace, video, program, *arguments = sys.argv[1:]
    sys.argv = [program, *arguments]
    if program == "edgeid":
        from edge.cli import main
        from edge.recordings import Recording

        timed = Recording.timed
        Recording.timed = lambda recording: metered(timed(recording))
        sys.argv += ["--realtime"] * (pace == "paced")
    else:
        sys.path.insert(0, str(Path(program).parent))
        import pipeline
        from pipeline import cv2, frames, main

        fps = pace == "paced" and cv2.VideoCapture(video).get(cv2.CAP_PROP_FPS)
        pipeline.frames = lambda p: metered(frames(p), fps) if p == Path(video) else frames(p)
    sys.exit(main())


if __name__ == "__main__":
    main()
