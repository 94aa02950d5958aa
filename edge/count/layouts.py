"""A report as a table for the terminal, as CSV, and as an SVG chart."""

import csv
import io
from collections.abc import Iterator
from html import escape
from itertools import groupby

from edge.count.report import WHOLE_SHARE, Figures, Report, Series

BAR_COLUMNS = 30
WIDTH, PANEL, LEFT, RIGHT, ABOVE, BELOW = 900, 230, 50, 16, 40, 34  # of the chart, in pixels
CAME, WENT, GAP = "#1769aa", "#e08a1e", "url(#gap)"


def table(report: Report) -> str:
    return "\n\n".join("\n".join(_rows(report, series)) for series in report.series)


def _title(report: Report, series: Series) -> str:
    return f"{series.node}, {series.kind} {series.place}, by {report.by}"


def _rows(report: Report, series: Series) -> Iterator[str]:
    known = [figures for figures in series.figures if figures]
    most = max((figures.came for figures in known), default=0) or 1
    line, width = series.kind == "line", len(report.label(0))
    yield _title(report, series)
    yield f"{'':{width}}  {'in' if line else 'visits':>6}  {'out' if line else 'dwell':>7}"
    for gap, group in groupby(enumerate(series.figures), lambda item: item[1] is None):
        rows = list(group)
        if gap:
            until = f" to {report.label(rows[-1][0])}" * (len(rows) > 1)
            yield f"{report.label(rows[0][0])}  {'-':>6}  {'-':>7}  not watched{until}"
        for index, figures in rows:
            if figures:
                dwell = "" if figures.mean_dwell_s is None else f"{figures.mean_dwell_s:.0f} s"
                bar = "#" * round(figures.came * min(BAR_COLUMNS / most, 1))
                part = f" (watched {figures.watched:.0%})" * (figures.watched < WHOLE_SHARE)
                cells = f"{figures.came:6}  {figures.went if line else dwell:>7}"
                yield f"{report.label(index)}  {cells}  {(bar + part).strip()}".rstrip()
    if known:
        went = f"  {sum(figures.went for figures in known):7}" * line
        yield f"{'Total':{width}}  {sum(figures.came for figures in known):6}{went}"


def spreadsheet(report: Report) -> str:
    text = io.StringIO()
    rows = csv.writer(text)
    rows.writerow(["start", "node", "kind", "name", "in", "out", "mean_dwell_s", "watched"])
    for series in report.series:
        for start, figures in zip(report.starts, series.figures, strict=True):
            when = start.isoformat(timespec="minutes") if report.by == "hour" else start.date()
            cells = [*figures[:3], f"{figures.watched:.4f}"] if figures else ["", "", "", 0]
            rows.writerow(
                [when, _as_text(series.node), series.kind, _as_text(series.place), *cells]
            )
    return text.getvalue()


def _as_text(name: str) -> str:
    """A spreadsheet would take it for a formula."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


def chart(report: Report) -> str:
    panels = (
        f'<g transform="translate(0 {index * PANEL})">{"".join(_panel(report, series))}</g>'
        for index, series in enumerate(report.series)
    )
    height = PANEL * len(report.series)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" '
        'font-family="sans-serif" font-size="12" fill="#222">'
        '<pattern id="gap" width="6" height="6" patternUnits="userSpaceOnUse" '
        'patternTransform="rotate(45)"><rect width="2" height="6" fill="#ccc"/></pattern>'
        f"{_rect(0, 0, WIDTH, height, 'white')}{''.join(panels)}</svg>\n"
    )


def _panel(report: Report, series: Series) -> Iterator[str]:
    tall, floor = PANEL - ABOVE - BELOW, PANEL - BELOW
    step = (WIDTH - LEFT - RIGHT) / len(series.figures)
    most = max((max(figures[:2]) for figures in series.figures if figures), default=0)
    most = max(most + most % 2, 2)
    yield f'<text x="{LEFT}" y="24" font-weight="bold">{escape(_title(report, series))}</text>'
    names = ("in", "out") if series.kind == "line" else ("entered", "exited")
    x: float
    for x, name, fill in zip(
        (620, 700, 780), (*names, "not watched"), (CAME, WENT, GAP), strict=True
    ):
        yield f'{_rect(x, 14, 12, 12, fill)}<text x="{x + 16}" y="24">{name}</text>'
    for value in (0, most // 2, most):
        y = floor - tall * value / most
        yield _rect(LEFT, y, WIDTH - LEFT - RIGHT, 1, "#ddd")
        yield f'<text x="{LEFT - 6}" y="{y + 4:.1f}" text-anchor="end">{value}</text>'
    one_day = report.starts[0].date() == report.starts[-1].date() and report.by == "hour"
    form = "%H:%M" if one_day else "%d %b" + " %H:%M" * (report.by == "hour")
    every = int(10 * len(f"{report.starts[0]:{form}}") / step) + 1
    for index, figures in enumerate(series.figures):
        x = LEFT + index * step
        yield from _bars(figures, x, step, floor, tall, most)
        if index % every == 0:
            when, middle = f"{report.starts[index]:{form}}", x + step / 2
            yield f'<text x="{middle:.1f}" y="{floor + 18}" text-anchor="middle">{when}</text>'


def _bars(
    figures: Figures | None, x: float, step: float, floor: int, tall: int, most: int
) -> Iterator[str]:
    watched = figures.watched if figures else 0
    if watched < WHOLE_SHARE:
        yield _rect(x, floor - tall, step, tall * (1 - watched), GAP)
    for offset, people, fill in zip((0.1, 0.5), figures or (), (CAME, WENT), strict=False):
        height = tall * (people or 0) / most
        yield _rect(x + offset * step, floor - height, 0.4 * step, height, fill)


def _rect(x: float, y: float, w: float, h: float, fill: str) -> str:
    return f'<rect x="{x:.2f}" y="{y:.2f}" width="{w:.2f}" height="{h:.2f}" fill="{fill}"/>'
