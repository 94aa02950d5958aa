"""Naming, on the identity reels. The data's own scorer decides what counts."""

import json
import runpy
import tempfile
from collections import Counter
from pathlib import Path

from tools.evaluation.contenders import Contender, run
from tools.evaluation.tables import Rows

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


def naming_rows(reels: list[list[Counter[str]]]) -> Rows:
    """`reels` holds each contender's tally for each reel."""
    totals = [sum(tallies, Counter()) for tallies in reels]

    def share(count: int, of: int) -> str:
        return f"{count}/{of} ({count / of:.1%})"

    yield ["Visits named", *(share(t["named"], t["known"]) for t in totals)]
    yield ["Visits misnamed", *(share(t["misnamed"], t["known"]) for t in totals)]
    yield ["Strangers named", *(share(t["strangers_named"], t["strangers"]) for t in totals)]
    yield [
        "Time to name",
        *(f"{t['frames_to_name'] / t['named'] / REEL_FPS:.2f} s" for t in totals),
    ]
    for reel, tallies in zip(REELS, zip(*reels, strict=True), strict=True):
        yield [
            f"{reel}: named, strangers named",
            *(
                f"{t['named']}/{t['known']}, {t['strangers_named']}/{t['strangers']}"
                for t in tallies
            ),
        ]
    yield [
        f"`appeared`, `left`, in {totals[0]['known'] + totals[0]['strangers']} visits",
        *(f"{t['appeared']}, {t['left']}" if t["appeared"] else "no such events" for t in totals),
    ]
