"""Print the tables of docs/results.md and docs/performance.md. Keep the machine idle."""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from edge.nets.cards import choose_pack
from tools.evaluation.clips import FACE_CLIPS, score_boxes, time_frames
from tools.evaluation.contenders import Baseline, Contender, EdgeId, Metered, pull_pretrained, run
from tools.evaluation.crossings import CUES, crossings
from tools.evaluation.crowds import (
    CROWD_CLIPS,
    LINES,
    Scores,
    count_crossings,
    score_crowd,
    true_crossings,
)
from tools.evaluation.framing import film_speaker, framed_cores, framed_delays_ms, score_framing
from tools.evaluation.objects import ablation_rows, commands_rows, rvm_step_us
from tools.evaluation.reels import REELS, naming_rows, score_reel
from tools.evaluation.scale import film_crowd, film_walkers, refilm, time_memory
from tools.evaluation.tables import Rows, print_table

Case = tuple[str, list[Path], Path | None]  # a title, videos, and the people to enrol


def naming(shared: Path, contenders: list[Contender], repeats: int) -> Rows:
    return naming_rows([[score_reel(shared, each, reel) for reel in REELS] for each in contenders])


def boxes(shared: Path, contenders: list[Contender], repeats: int) -> Rows:
    clips = [[score_boxes(shared, each, clip) for each in contenders] for clip in FACE_CLIPS]
    totals = [sum(tallies, Counter()) for tallies in zip(*clips, strict=True)]
    for title, tallies in zip(("All nine", *FACE_CLIPS), (totals, *clips), strict=True):
        cells = (f"{t['boxed']}, {t['false']}" for t in tallies)
        yield [f"{title} ({tallies[0]['frames']} frames): boxed, false boxes", *cells]
    cars = shared / "data/clips/cars-no-people.mp4"
    yield ["Boxes in cars-no-people", *(str(len(run(each, cars).rows)) for each in contenders)]


def swaps(shared: Path, contenders: list[Contender], repeats: int) -> Rows:
    packs = [choose_pack(str(c.models), Path()) for c in contenders if isinstance(c, EdgeId)]
    tallies = [crossings(pack, shared / "data/identity/photos/enroll") for pack in packs]
    for cue in CUES:
        sums = (
            sum((c for (_, k), c in each.items() if k == cue), Counter[str]()) for each in tallies
        )
        yield [
            f"{cue}: kept, swapped, misnamed",
            "",
            *(f"{c['kept']}, {c['swapped']}, {c['misnamed']}" for c in sums),
        ]


def crowds(shared: Path, contenders: list[Contender], repeats: int) -> Rows:
    for given, origin in ((True, "Given boxes"), (False, "Pixels")):
        clips = [
            [score_crowd(shared, each, clip, given=given) for each in contenders]
            for clip in CROWD_CLIPS
        ]
        means = [
            Scores(*np.mean(column, 0) * (1, len(clips), 1, 1))
            for column in zip(*clips, strict=True)
        ]
        for title, scores in zip(("all three", *CROWD_CLIPS), (means, *clips), strict=True):
            cells = (f"{s.idf1:.3f}, {s.switches:.0f}, {s.mota:.3f}, {s.hota:.3f}" for s in scores)
            yield [f"{origin}, {title}: IDF1, switches, MOTA, HOTA", *cells]


def counting(shared: Path, contenders: list[Contender], repeats: int) -> Rows:
    """The baseline does not count, so its column holds the labelled paths' figures."""
    ours = [each for each in contenders if isinstance(each, EdgeId)]
    counts = [true_crossings(shared), *(count_crossings(shared, each) for each in ours)]
    yield ["PETS09, all lines", *(str(each.total()) for each in counts)]
    for name in (line.partition("=")[0] for line in LINES):
        yield [f"{name}: in, out", *(f"{c[name, 'in']}, {c[name, 'out']}" for c in counts)]
    for clip, visitors in (("room-visitors", 6), ("cars-no-people", 0)):
        runs = (run(each, shared / f"data/clips/{clip}.mp4") for each in ours)
        visits = (sum(event["type"] == "appeared" for event in each.events) for each in runs)
        yield [f"Visits in {clip}", str(visitors), *map(str, visits)]


def framing(shared: Path, contenders: list[Contender], repeats: int) -> Rows:
    """The baseline's column is a crop that follows its detections."""
    shots = [score_framing(shared, each) for each in contenders]
    yield ["Face wholly inside", *(f"{each.inside.mean():.1%}" for each in shots)]
    yield ["Median zoom", *(f"{np.median(each.zoom):.2f}" for each in shots)]
    yield ["Jitter: mean acceleration", *(f"{each.acceleration.mean():.2f} px" for each in shots)]
    yield ["Greatest acceleration", *(f"{each.acceleration.max():.2f} px" for each in shots)]
    with tempfile.TemporaryDirectory() as folder:
        film_speaker(video := Path(folder, "speaker.mp4"))
        cores = (f"{framed_cores(each, video):.2f}" for each in contenders[1:])
        yield ["Cores for 1280x720 at 30 fps", "", *cores]
        delays = framed_delays_ms(video)
        yield [
            "Delay: median, worst",
            "",
            *[f"{np.median(delays):.0f} ms, {delays.max():.0f} ms"] * 2,
        ]


def _print_objects(shared: Path, csrt_python: Path | None, scratch: Path) -> None:
    heads = ["AUC", *["CSRT"] * bool(csrt_python), "`edgeid track`"]
    print_table(heads, commands_rows(shared, csrt_python, scratch))
    heads = ["Levels", "Mean AUC", "Worst clip", "Frames by RVM, filters, fusion", "CPU an update"]
    print_table(heads, ablation_rows(shared))
    print(f"\nAn RVM step: {rvm_step_us(shared):.0f} microseconds")


def speed(shared: Path, contenders: list[Contender], repeats: int) -> Rows:
    data = shared / "data"
    faces = [data / f"single/{clip}.mp4" for clip in FACE_CLIPS]
    twenty, webcam = data / "identity/photos/enroll", data / "identity/webcam"
    signer = [data / f"clips/{sign}.mkv" for sign in ("book", "school", "walk")]
    with tempfile.TemporaryDirectory() as folder:
        panned = refilm(signer, Path(folder, "signer.mp4"), 320, panning=True)
        small = [refilm([clip], Path(folder, clip.name), 160) for clip in faces]
        cases: list[Case] = [
            ("Face clips", faces, twenty),
            ("Face clips at 160x120", small, twenty),
            ("The signer, panned", [panned], twenty),
            ("webcam reel, 160x120", [webcam / "reel.mp4"], webcam / "enroll"),
        ]
        crowd: Case = ("Crowd clips", [data / f"crowd/{clip}.mp4" for clip in CROWD_CLIPS], twenty)
        yield from _timed(contenders, [*cases, crowd], repeats)
        plain = [each.faces_only() if isinstance(each, EdgeId) else each for each in contenders]
        cases = [(f"Faces only: {title}", *rest) for title, *rest in cases]
        yield from _timed(plain, cases, repeats, bodies=False)


def paced(shared: Path, contenders: list[Contender], repeats: int) -> Rows:
    clips = [shared / f"data/single/{clip}.mp4" for clip in ("David", "FaceOcc2")]
    twenty = shared / "data/identity/photos/enroll"
    plain = [each.faces_only() if isinstance(each, EdgeId) else each for each in contenders]
    for title, each, bodies in (
        ("Faces and bodies", contenders, True),
        ("Faces only", plain, False),
    ):
        yield next(_timed(each, [(title, clips, twenty)], repeats, bodies, paced=True))


def scale(shared: Path, contenders: list[Contender], repeats: int) -> Rows:
    twenty = shared / "data/identity/photos/enroll"
    with tempfile.TemporaryDirectory() as folder:
        cases: list[Case] = [
            ("room-visitors, 320x180, 10 fps", [shared / "data/clips/room-visitors.mp4"], twenty)
        ]
        for columns, rows, size in ((1, 1, (320, 240)), (4, 3, (320, 240)), (1, 1, (1280, 720))):
            video = Path(folder, f"{len(cases)}.mp4")
            film_crowd(video, columns, rows, size)
            cases.append(
                (f"Composed, {size[0]}x{size[1]}, {columns * rows} in view", [video], twenty)
            )
        for count in (1, 3, 10, 30):
            film_walkers(video := Path(folder, f"{len(cases)}.mp4"), count)
            cases.append((f"Drawn walkers, 320x240, {count} in view", [video], twenty))
        yield from _timed(contenders, cases, repeats)


def memory(shared: Path, contenders: list[Contender], repeats: int) -> Rows:
    columns = [list(time_memory(c.models)) for c in contenders if isinstance(c, EdgeId)]
    for row in zip(*columns, strict=True):
        yield [row[0][0], "", *(f"{1000 * seconds:.2f} ms" for _, seconds in row)]


def _timed(
    contenders: list[Contender],
    cases: list[Case],
    repeats: int,
    bodies: bool = True,
    *,
    paced: bool = False,
) -> Rows:
    metered = [Metered(each, paced=paced) for each in contenders]
    peaks = [0.0] * len(contenders)
    for title, videos, people in cases:
        times, memory = zip(*time_frames(metered, videos, people, repeats, bodies), strict=True)
        ratios = (f"{ms:.2f} ms ({times[0] / ms:.1f}x)" for ms in times[1:])
        yield [title, f"{times[0]:.2f} ms", *ratios]
        peaks = list(map(max, peaks, memory))
    yield ["Peak resident memory", *(f"{mb:.0f} MB" for mb in peaks)]


def main() -> None:
    tables = {
        table.__name__: table
        for table in (naming, boxes, swaps, crowds, counting, framing, speed, paced, scale, memory)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="the data's folder")
    parser.add_argument("--only", choices=[*tables, "objects"], nargs="+", help="these tables")
    parser.add_argument("--repeats", type=int, default=3, help="of each timing")
    parser.add_argument("--csrt", type=Path, help="a Python with opencv-contrib-python, to compare")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        contenders: list[Contender] = [
            Baseline(args.shared),
            EdgeId("Pretrained pack", pull_pretrained(args.shared, scratch), scratch),
            EdgeId("Bundled pack", "bundled", scratch),
        ]
        for name in args.only or [*tables, "objects"]:
            if name == "objects":
                _print_objects(args.shared, args.csrt, scratch)
                continue
            heads = [name.title(), *(each.name for each in contenders)]
            heads[1] = "Labelled" if name == "counting" else heads[1]
            print_table(heads, tables[name](args.shared, contenders, args.repeats))


if __name__ == "__main__":
    main()
