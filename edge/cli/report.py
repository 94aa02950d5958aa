"""`edgeid report` and `edgeid occupancy`."""

import logging
import sys
import time
from argparse import Namespace
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

from edge.config import Config
from edge.count import layouts
from edge.count.ledger import Ledger
from edge.count.report import Period, Report, compile_report
from edge.count.totals import Occupancy, after_resets, parse_occupancy
from edge.errors import InputError
from edge.status import daemons

log = logging.getLogger(__name__)

DAYS_SHOWN: dict[Period, int] = {"hour": 1, "day": 14}
MAX_DAYS, FIRST_DAY = 3700, date(2000, 1, 1)
NOTHING = "nothing has been counted in {}; run a camera with --line or --zone first"


def report(arguments: Namespace, config: Config) -> None:
    files = [(arguments.csv, layouts.spreadsheet), (arguments.chart, layouts.chart)]
    files = [(target, layout) for target, layout in files if target]
    periods: list[Period] = [arguments.by or "hour"] if arguments.by or files else ["hour", "day"]
    reports = [_compiled(by, arguments, config) for by in periods]
    if not any(each.series for each in reports):
        log.warning("%s", NOTHING.format(config.state_dir))
    elif not files:
        print("\n\n".join(layouts.table(each) for each in reports))
    for target, layout in files:
        if target == "-":
            sys.stdout.write(layout(reports[0]))
            continue
        if Path(target).suffix == ".sqlite3":
            raise InputError(f"{target}: this would overwrite a database")
        try:
            Path(target).write_text(layout(reports[0]), "utf-8", newline="")
        except OSError as error:
            raise InputError(f"{target}: cannot write: {error.strerror}") from error


def _compiled(by: Period, arguments: Namespace, config: Config) -> Report:
    last = min(arguments.until or date.today(), date.today())
    first = arguments.since or max(last, FIRST_DAY) - timedelta(DAYS_SHOWN[by] - 1)
    if not FIRST_DAY <= first <= last or (last - first).days >= MAX_DAYS:
        raise InputError(f"{first} to {last}: expected 1 to {MAX_DAYS} days, from 2000 to today")
    watching = {each.node for _, each in daemons(config.state_path) if each.watching}
    with closing(Ledger(config.state_path)) as ledger:
        whole = compile_report(ledger, by, (first, last), time.time(), watching)
    series = [each for each in whole.series if arguments.node in (None, each.node)]
    if whole.series and not series:
        nodes = ", ".join(sorted({each.node for each in whole.series}))
        raise InputError(f"no counts for the node {arguments.node}; there are some for {nodes}")
    return whole._replace(series=series)


def occupancy(arguments: Namespace, config: Config) -> None:
    try:
        people = None if arguments.inside is None else parse_occupancy(arguments.inside)
    except ValueError as error:
        raise InputError(f"occupancy: {error}") from error
    with closing(Ledger(config.state_path)) as ledger:
        with ledger.transaction():
            nodes = sorted({watch.node for watch in ledger.watches() if watch.kind == "line"})
        if not nodes:
            raise InputError(NOTHING.format(config.state_dir))
        node = nodes[0] if len(nodes) == 1 and not arguments.node else config.node
        if node not in nodes:
            raise InputError(f"name the node with --node: {', '.join(nodes)}")
        with ledger.transaction(write=people is not None):
            if people is not None:
                ledger.set_occupancy(node, Occupancy(people, time.time()))
            stored = ledger.occupancy(node) or Occupancy(0, 0)
    print(after_resets(stored, config.reset_time, time.time()).people)
