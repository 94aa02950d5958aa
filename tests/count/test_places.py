import cmath
from itertools import pairwise

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.count.places import Area, Passage
from edge.count.shapes import Shape

SIZE, MARGIN = (100, 100), 4
DOOR = Shape("door", (50 + 20j, 50 + 80j))
ELL = Shape("ell", (20 + 20j, 80 + 20j, 80 + 50j, 50 + 50j, 50 + 80j, 20 + 80j))
POINTS = st.builds(complex, st.floats(1, 99), st.floats(1, 99))


def crossings(path, line=DOOR, duration_s=0.9):
    passage, times = Passage(line, SIZE), np.linspace(0, duration_s, len(path))
    ways = (passage.step(point, MARGIN, at) for point, at in zip(path, times, strict=True))
    return list(filter(None, ways))


def test_on_a_line_drawn_downward_in_is_from_left_to_right():
    assert crossings([30 + 50j, 70 + 50j, 30 + 50j]) == ["in", "out"]
    assert crossings([30 + 50j, 70 + 50j], Shape("", DOOR.points[::-1])) == ["out"]


@given(st.lists(st.floats(-3.9, 3.9)))
def test_hovering_counts_nothing_and_then_going_on_counts_once(offsets):
    hover = [50 + 50j + offset for offset in offsets]
    assert crossings(hover) == []
    assert crossings([30 + 50j, *hover, 30 + 50j]) == []
    assert crossings([30 + 50j, *hover, 70 + 50j]) == ["in"]


@pytest.mark.parametrize("fps", [5, 15, 30])
def test_a_minute_of_swaying_counts_nothing_but_staying_just_inside_counts(fps):
    sway = 50 + 50j + 3.9 * np.sin(np.arange(60 * fps) / fps * np.pi)
    assert crossings([30 + 50j, *sway], duration_s=60) == []
    assert crossings([30 + 50j, *[52 + 50j] * 2 * fps], duration_s=2) == ["in"]


def test_going_round_the_end_counts_nothing():
    assert crossings([30 + 50j, 30 + 90j, 70 + 90j, 70 + 50j]) == []
    assert crossings([30 + 50j, 30 + 90j, 70 + 90j, 70 + 50j, 30 + 50j]) == ["out"]


@given(st.lists(POINTS, max_size=8), st.integers(2, 12))
def test_the_frame_rate_makes_no_difference(corners, frames):
    line, corners = Shape("", (50, 50 + 100j)), [10 + 50j, *corners, 90 + 50j]
    path = np.concatenate([np.linspace(a, b, frames) for a, b in pairwise(corners)])
    assert crossings(path.tolist(), line) == crossings(corners, line)


@given(st.floats(0, 6.3))
def test_a_line_may_lie_any_way(angle):
    turn = cmath.rect(1, angle)
    line = Shape("", (50 + 50j - 30j * turn, 50 + 50j + 30j * turn))
    assert crossings([50 + 50j - 20 * turn, 50 + 50j + 20 * turn], line) == ["in"]


def test_a_line_near_the_pictures_edge_can_be_crossed():
    assert crossings([50 + 80j, 50 + 99.75j], Shape("", (98j, 100 + 98j))) == ["out"]


@given(POINTS, st.booleans())
def test_a_zone_agrees_with_opencv_beyond_its_margin_and_holds_within(point, held):
    outline = np.array([(z.real, z.imag) for z in ELL.points], "f4")
    depth = cv2.pointPolygonTest(outline, (point.real, point.imag), True)
    if abs(depth) != pytest.approx(MARGIN, abs=0.01):
        expected = depth > 0 if abs(depth) > MARGIN else held
        assert Area(ELL, SIZE).holds(point, MARGIN, held) == expected


def test_feet_at_the_pictures_edge_are_in_a_zone_that_reaches_it():
    floor = Shape("", (50j, 100 + 50j, 100 + 100j, 100j))
    assert Area(floor, SIZE).holds(50 + 99.75j, MARGIN, False)
