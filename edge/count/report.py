"""Footfall by local hour or day. A period that nobody watched has no figures, which is not zero."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import Literal, NamedTuple

from edge.count.ledger import QUARTER_S, Ledger, Watch
from edge.count.totals import Sums, midnight

Period = Literal["hour", "day"]
WHOLE_SHARE = 0.99  # of a period: a quick restart is no outage


class Figures(NamedTuple):
    came: int  # in across a line, or into a zone
    went: int
    mean_dwell_s: float | None
    watched: float  # the share of the period, or of as much of it as has passed


class Series(NamedTuple):
    node: str
    kind: str
    place: str
    figures: list[Figures | None]  # for each period


class Report(NamedTuple):
    by: Period
    starts: list[datetime]
    series: list[Series]

    def label(self, index: int) -> str:
        return f"{self.starts[index]:%a %Y-%m-%d}" + f" {self.starts[index]:%H:%M}" * (
            self.by == "hour"
        )


def compile_report(
    ledger: Ledger, by: Period, days: tuple[date, date], now: float, watching: Collection[str]
) -> Report:
    """From the first day to the last. `watching` holds the nodes whose cameras are running."""
    edges = _edges(by, *days, now)
    places: defaultdict[tuple[str, str, str], list[Watch]] = defaultdict(list)
    sums: defaultdict[tuple[str, int], Sums] = defaultdict(Sums)
    with ledger.transaction():
        for watch in ledger.watches():
            going = watch.open and watch.node in watching
            places[watch[:3]].append(watch._replace(stop=now) if going else watch)
        for node in {node for node, _, _ in places}:
            for count in ledger.counts(node, edges[0], edges[-1]):
                sums[node, bisect_right(edges, count.at) - 1].add(count)
    series = []
    for (node, kind, place), watches in sorted(places.items()):
        shares = enumerate(_watched(watches, edges))
        figures = [_figures(sums.get((node, i)), kind, place, share) for i, share in shares]
        # A line that is long gone is left out, but one that was down throughout is not.
        if any(figures) or watches[-1].start >= max(
            w[-1].start for key, w in places.items() if key[0] == node
        ):
            series.append(Series(node, kind, place, figures))
    return Report(by, [datetime.fromtimestamp(edge).astimezone() for edge in edges[:-1]], series)


def _edges(by: Period, first: date, last: date, now: float) -> list[float]:
    """When each period begins, and when the last one ends. A day may have 23 or 25 hours."""
    start, stop = midnight(first), min(midnight(last + timedelta(1)), now)
    stop = max(stop, start + 1)
    if by == "day":
        starts = [midnight(first + timedelta(day)) for day in range((last - first).days + 1)]
    else:
        quarters = range(int(start), int(stop) + 1, QUARTER_S)
        starts = [float(at) for at in quarters if not datetime.fromtimestamp(at).minute]
    return [*(at for at in starts if at < stop), stop]


def _watched(watches: list[Watch], edges: list[float]) -> list[float]:
    seconds = [0.0] * (len(edges) - 1)
    for watch in watches:
        first = max(bisect_right(edges, watch.start) - 1, 0)
        for index in range(first, min(bisect_right(edges, watch.stop), len(seconds))):
            seconds[index] += min(watch.stop, edges[index + 1]) - max(watch.start, edges[index])
    return [min(part / (b - a), 1) for part, (a, b) in zip(seconds, pairwise(edges), strict=True)]


def _figures(sums: Sums | None, kind: str, place: str, watched: float) -> Figures | None:
    sums = sums or Sums()
    came, went = (
        sums.people[key, place]
        for key in (("in", "out") if kind == "line" else ("entered", "exited"))
    )
    dwell_s = sums.zone(place)["mean_dwell_s"] if kind == "zone" else None
    return Figures(came, went, dwell_s, watched) if watched or came or went else None
