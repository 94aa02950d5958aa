"""Print the tables of docs/accuracy.md, and draw its plots."""

import argparse
import tempfile
from argparse import Namespace
from collections import Counter
from pathlib import Path

import cv2

from edge.nets.cards import BUNDLED, read_pack
from tools.accuracy import associative
from tools.accuracy.aggregators import aggregators, named_share, tracks_of
from tools.accuracy.associative import MODES, PEOPLE, RULES, STATES
from tools.accuracy.drift import OWNERS_VISITS, VISITS, drift
from tools.accuracy.drift import PAIRS as LOOK_ALIKES
from tools.accuracy.plots import plot
from tools.accuracy.simulated import EYE_DISTANCES_PX, SIZES, Bench, Rates
from tools.evaluation.contenders import Baseline, Contender, EdgeId
from tools.evaluation.reels import REELS, naming_rows, score_reel
from tools.evaluation.tables import print_table
from tools.training.visits import Studio

PLOTS = Path(__file__).resolve().parents[2] / "docs/plots"


def _cell(rates: Rates) -> str:
    return f"{rates.named:.0%}, {rates.misnamed:.1%}, {rates.strangers:.2%}"


def _table(title: str, benches: list[Bench], rows: list[object], columns: list[list[str]]) -> None:
    heads = [title, *(bench.name for bench in benches)]
    print_table(heads, ([str(row), *cells] for row, *cells in zip(rows, *columns, strict=True)))


def reels(benches: list[Bench], args: Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        packs = [EdgeId(each.name, each.studio.pack.folder, Path(folder)) for each in benches]
        contenders: list[Contender] = [Baseline(args.shared), *packs]
        tallies = {c.name: [score_reel(args.shared, c, reel) for reel in REELS] for c in contenders}
    print_table(["Reels", *tallies], naming_rows(list(tallies.values())))
    shares = {
        name: [(t["named"] / t["known"], t["strangers_named"] / t["strangers"]) for t in each]
        for name, each in tallies.items()
    }
    plot(PLOTS / "reels.svg", "Reel", REELS, shares)


def distance(benches: list[Bench], args: Namespace) -> None:
    rates = {each.name: [each.by_distance(px) for px in EYE_DISTANCES_PX] for each in benches}
    cells = [[*map(_cell, each)] for each in rates.values()]
    _table("Named, misnamed, strangers", benches, [f"{px} px" for px in EYE_DISTANCES_PX], cells)
    shares = {name: [(r.named, r.strangers) for r in each] for name, each in rates.items()}
    plot(PLOTS / "distance.svg", "Pixels between the eyes", EYE_DISTANCES_PX, shares)


def sizes(benches: list[Bench], args: Namespace) -> None:
    cases = [(size, way) for way in ("photos", "one photo") for size in SIZES]
    rates = {each.name: [each.by_size(*case) for case in cases] for each in benches}
    cells = [[f"{_cell(r)}, {r.relatives:.1%}" for r in each] for each in rates.values()]
    rows: list[object] = [f"{size}, from {way}" for size, way in cases]
    _table("Named, misnamed, strangers, relatives", benches, rows, cells)
    shares = {n: [(r.named, r.strangers) for r in each[: len(SIZES)]] for n, each in rates.items()}
    plot(PLOTS / "sizes.svg", "People enrolled", SIZES, shares)


def groups(benches: list[Bench], args: Namespace) -> None:
    found = [each.groups(args.images) for each in benches]
    cases = [("All", size) for size in SIZES] + [(title, 20) for title in list(found[0])[1:]]
    cells = [
        [f"{bench.strangers_among(each[title], size):.2%}" for title, size in cases]
        for bench, each in zip(benches, found, strict=True)
    ]
    rows: list[object] = [f"{t} ({len(found[0][t])}), {size} enrolled" for t, size in cases]
    _table("Strangers named", benches, rows, cells)


def confidence(benches: list[Bench], args: Namespace) -> None:
    bands = [each.reliability((0.97, 0.99, 0.999)) for each in benches]
    cells = [[f"{n}, {told:.3f}, {right:.3f}" for n, told, right in each] for each in bands]
    rows: list[object] = ["Under 0.97", "0.97 to 0.99", "0.99 to 0.999", "Over 0.999"]
    _table("Names, mean confidence, share right", benches, rows, cells)


def learning(benches: list[Bench], args: Namespace) -> None:
    others = LOOK_ALIKES * VISITS // 2
    rows = {
        "owner": f"Owners named, of {LOOK_ALIKES * OWNERS_VISITS}",
        "first": f"Look-alikes named in their first 50 visits, of {others}",
        "last": f"Look-alikes named in their last 50 visits, of {others}",
    }
    tallies = [[drift(each, on) for on in (False, True)] for each in benches]
    cells = [[f"{off[key]}, {on[key]}" for key in rows] for off, on in tallies]
    _table("Without learning, with it", benches, [*rows.values()], cells)


def aggregation(benches: list[Bench], args: Namespace) -> None:
    cells = []
    for bench in benches:
        ways, tracks = aggregators(bench.studio), tracks_of(bench).values()
        shares = ([named_share(bench, each, way) for each in tracks] for way in ways.values())
        cells.append([f"{steady:.1%}, {nearing:.1%}" for steady, nearing in shares])
    _table("Named: steady, approaching", benches, [*ways], cells)


def attractor(benches: list[Bench], args: Namespace) -> None:
    def shares(counts: Counter[str]) -> list[str]:
        return [f"{counts[state] / counts.total():.1%}" for state in STATES]

    clips = associative.clips_in(args.shared / "data/identity/youtube", benches[0].studio.detector)
    recalled = {rule: list(associative.recalls(clips, rule)) for rule in RULES}
    *known, stranger = associative.states(recalled["Projection"], "Threshold")
    counts = {**dict(enumerate(known, 1)), "Total": sum(known, Counter()), "Not learnt": stranger}
    print_table(
        ["ID", *STATES], ([str(k), *(str(c[s]) for s in STATES)] for k, c in counts.items())
    )
    cases = [("Projection", mode) for mode in MODES] + [
        (rule, "Maximum") for rule in list(RULES)[:-1]
    ]
    rows = []
    for rule, mode in cases:
        tallies = associative.states(recalled[rule], mode)
        silent = shares(tallies[PEOPLE])[-1]
        rows.append([rule, mode, *shares(sum(tallies[:PEOPLE], Counter())), silent])
    print_table(["Rule", "Decision", *STATES, "Not learnt: S00"], rows)


def main() -> None:
    every = reels, distance, sizes, groups, confidence, learning, aggregation, attractor
    tables = {table.__name__: table for table in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="the training images")
    parser.add_argument("teacher", type=Path, help="the pulled pack's folder")
    parser.add_argument("work", type=Path, help="the folder that tools.training.label filled")
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="the data's folder")
    parser.add_argument("--only", choices=tables, nargs="+", help="these tables")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    teacher, bundled = (Studio(read_pack(each), args.work) for each in (args.teacher, BUNDLED))
    benches = [Bench("Pretrained pack", teacher, teacher), Bench("Bundled pack", bundled, teacher)]
    for name in args.only or tables:
        tables[name](benches, args)


if __name__ == "__main__":
    main()
