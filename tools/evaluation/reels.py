"""Naming, on the identity reels. The data's own scorer decides what counts."""

import json
import runpy
import tempfile
from collections import Counter
from pathlib import Path

from tools.evaluation.contenders import Contender, run

REELS = ("photos", "night", "youtube", "webcam")
REEL_FPS = 15


def score_reel(shared: Path, contender: Contender, reel: str) -> Counter[str]:
    """The scorer's counts, and the number of events of each type."""
    folder = shared / "data/identity" / reel
    events = run(contender, folder / "reel.mp4", folder / "enroll").events
    scorer = runpy.run_path(str(shared / "peer/score.py"))["identity"]
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(json.dumps(event) + "\n" for event in events)
        file.flush()
        tally = Counter(scorer(folder / "visits.csv", file.name))
    tally.update(event["type"] for event in events)
    return tally
