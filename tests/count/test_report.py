import csv
import io
from contextlib import closing
from datetime import date
from xml.etree import ElementTree

import pytest

from edge.count import layouts
from edge.count.ledger import Ledger, Watch
from edge.count.report import compile_report
from edge.count.totals import Count
from tests.count.clocks import local

DAY = date(2027, 1, 2)
NAME = '=1+1,"<b>"'


@pytest.fixture
def ledger(tmp_path):
    with closing(Ledger(tmp_path / "state")) as ledger:
        yield ledger


def record(ledger, watches, arrivals, open=False):
    with ledger.transaction(write=True):
        ledger.note(Watch("shop", "line", NAME, local(a), local(b), open) for a, b in watches)
        ledger.add("shop", [Count(local(at), "in", NAME, 1) for at in arrivals])


@pytest.mark.parametrize("rule", ["UTC0", "NPT-5:45", "PST8"])
def test_an_outage_is_a_gap_and_a_quiet_hour_is_zero(ledger, zone, rule):
    zone(rule)
    watches = [("2027-01-02 08:00", "2027-01-02 10:30"), ("2027-01-02 13:00", "2027-01-02 14:00")]
    record(ledger, watches, ["2027-01-02 08:00", "2027-01-02 08:59", "2027-01-02 13:10"])
    report = compile_report(ledger, "hour", (DAY, DAY), local("2027-01-02 14:00"), ())
    rows = list(csv.DictReader(io.StringIO(layouts.spreadsheet(report))))
    assert [row["in"] for row in rows[7:]] == ["", "2", "0", "0", "", "", "1"]
    assert float(rows[10]["watched"]) == 0.5
    assert rows[8]["start"].startswith("2027-01-02T08:00")
    assert rows[0]["name"] == "'" + NAME
    table = layouts.table(report)
    assert "11:00       -        -  not watched to Sat 2027-01-02 12:00" in table
    assert "(watched 50%)" in table
    chart = ElementTree.fromstring(layouts.chart(report))
    assert NAME in "".join(chart.itertext())
    assert sum(part.get("fill") == layouts.GAP for part in chart.iter()) == 1 + 8 + 3


@pytest.mark.parametrize(("day", "hours"), [(date(2026, 3, 29), 23), (date(2026, 10, 25), 25)])
def test_a_day_when_the_clocks_change(ledger, zone, day, hours):
    zone("CET-1CEST,M3.5.0,M10.5.0/3")
    record(ledger, [("2026-01-01", "2027-01-01")], [f"{day} 00:00", f"{day} 23:59"])
    hourly, daily = (compile_report(ledger, by, (day, day), 2e9, ()) for by in ("hour", "day"))
    assert [figures.came for figures in hourly.series[0].figures] == [1, *[0] * (hours - 2), 1]
    assert daily.series[0].figures == [(2, 0, None, 1)]


def test_an_open_watch_lasts_until_now_only_if_its_camera_still_runs(ledger):
    record(ledger, [("2027-01-02 00:00", "2027-01-02 01:00")], [], open=True)
    for watching, expected in (({"shop"}, [True] * 3), ((), [True, False, False])):
        report = compile_report(ledger, "hour", (DAY, DAY), local("2027-01-02 02:30"), watching)
        assert [figures is not None for figures in report.series[0].figures] == expected
