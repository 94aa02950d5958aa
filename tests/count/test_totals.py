from hypothesis import given
from hypothesis import strategies as st

from edge.config import Config
from edge.count.totals import Count, Totals
from tests.count.clocks import local

NOON = local("2027-01-02 12:00")


def shop(**settings):
    return Totals(Config(lines=("door=0,0,1,1", "aisle=1,0,0,1"), **settings), NOON)


@given(st.lists(st.sampled_from(["in", "out"])))
def test_occupancy_never_goes_negative(ways):
    totals, expected = shop(), 0
    for way in ways:
        totals.add(Count(NOON, way, "door", 1))
        expected = expected + 1 if way == "in" else max(expected - 1, 0)
        assert totals.occupancy.people == expected


def test_today_ends_at_midnight_and_occupancy_at_its_own_hour():
    totals = shop()
    totals.add(Count(NOON, "in", "door", 1))
    totals.tick(local("2027-01-03 02:59"))
    summary = totals.summary()
    assert summary["lines"]["door"] == {
        "today": {"in": 0, "out": 0},
        "lifetime": {"in": 1, "out": 0},
    }
    assert summary["occupancy"] == 1
    totals.tick(local("2027-01-03 03:00"))
    assert totals.occupancy.people == 0


def test_only_doors_change_the_occupancy():
    totals = shop(doors=("door",))
    for line in ("door", "aisle"):
        totals.add(Count(NOON, "in", line, 1))
    assert totals.occupancy.people == 1


def test_taking_back_an_exit_from_an_empty_room_leaves_it_empty():
    totals, leaving = shop(), Count(NOON, "out", "door", 1)
    totals.add(leaving)
    totals.add(leaving.undone())
    assert totals.occupancy.people == totals.today.people["out", "door"] == 0
