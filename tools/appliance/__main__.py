"""Print the tables of docs/performance.md and docs/fleet.md. It needs Linux and Mosquitto."""

import argparse
import gc

from edge.cli import process


def main() -> None:
    process.prepare("bench")
    from tools.appliance import calls, endurance, fleets, promptness
    from tools.evaluation.tables import print_table

    jobs = (
        promptness.frames,
        promptness.live,
        promptness.everything,
        calls.calls,
        endurance.kills,
        endurance.soak,
        fleets.healing,
        fleets.hundred,
    )
    tables = {job.__name__: job for job in jobs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", choices=tables, nargs="+")
    parser.add_argument("--models", default="bundled", help="or a pack's folder")
    args = parser.parse_args()
    gc.freeze()  # as the daemon does
    for name in args.tables:
        print_table(
            [name.title(), *(["Small", "Large"] if name == "calls" else [""])],
            tables[name](args.models),
        )


if __name__ == "__main__":
    main()
