from collections import Counter

import numpy as np
import pytest

from edge.demo.scene import Walk
from tests.stories import ADA, GREEN, RED, STRANGER, Story

DOOR = ("door=0.5,0,0.5,1",)
LEFT, MIDDLE, RIGHT = 0.2 + 0.2j, 0.5 + 0.2j, 0.8 + 0.2j
FAR, SIZE = (3, 3), (320, 240)


def crossings(story):
    return [(event.line, event.direction) for event in story.events if event.type == "crossed"]


def totals(story):
    sums = Counter()
    for count in (count for result in story.results for count in result.counts):
        sums[count.kind] += count.people
    return +sums


@pytest.mark.parametrize("fps", [5, 15])
def test_one_who_hovers_counts_nothing_and_one_who_passes_counts_once(pack, fps):
    sway = [MIDDLE + 0.02 * (-1) ** step for step in range(7)]
    walks = [
        Walk(None, 0, 2, LEFT, sway[0], FAR, outfit=RED),
        *(Walk(None, 2 + i / 2, 2.5 + i / 2, *sway[i : i + 2], FAR, outfit=RED) for i in range(6)),
        Walk(None, 5, 7, sway[6], LEFT, FAR, outfit=RED),
        Walk(None, 1, 6, RIGHT + 0.4j, LEFT + 0.4j, FAR, outfit=GREEN),
    ]
    assert crossings(Story(pack, lines=DOOR).play(walks, 7, fps, SIZE)) == [("door", "out")]


@pytest.mark.parametrize(("fps", "kept"), [(5, 1), (15, 1), (30, 0.3)])
def test_a_busy_door_gives_the_same_totals_at_any_frame_rate(bundled, fps, kept):
    rng, walks = np.random.default_rng(0), []
    for index in range(9):
        ends = [-0.05 + 0.07j * (index % 5 + 1), 1.05 + 0.07j * (index % 5 + 1)]
        outfit = rng.integers(20, 220, (2, 3)).tolist()
        ends = ends[::-1] if index % 3 == 2 else ends
        walks.append(
            Walk(None, 0.8 * index, 0.8 * index + rng.uniform(3, 5), *ends, FAR, 1, outfit)
        )

    def drop(image, time_s):
        return image if rng.random() < kept else None

    story = Story(bundled, lines=DOOR).play(walks, 11, fps, SIZE, drop)
    assert totals(story) == {"in": 6, "out": 3}


def test_a_body_is_tested_at_its_feet_and_a_lone_face_at_its_centre(bundled):
    lines = ("high=0.5,0,0.5,0.35", "low=0.5,0.4,0.5,1")
    body = Story(bundled, lines=lines).play(
        [Walk(None, 0, 3, LEFT, RIGHT, FAR, outfit=RED)], 3, size=SIZE
    )
    face = Story(bundled, lines=lines, people=False).play([Walk(ADA, 0, 3, LEFT, RIGHT)], 3)
    assert (crossings(body), crossings(face)) == ([("low", "in")], [("high", "in")])


def test_a_zone_has_occupancy_and_dwell_and_is_left_before_the_visit_ends(bundled):
    story = Story(bundled, zones=("till=0.4,0.3,1,0.3,1,1,0.4,1",))
    story.play([Walk(None, 0, 4, LEFT, RIGHT, FAR, outfit=RED)], 6, size=SIZE)
    assert [event.type for event in story.events] == ["appeared", "entered", "exited", "left"]
    assert story.events[2].dwell_s == pytest.approx(2.4, abs=0.3)
    assert [story.results[index].zones for index in (10, 50, -1)] == [
        {"till": n} for n in (0, 1, 0)
    ]


@pytest.mark.parametrize("staff", [("Ada",), True])
def test_staff_are_left_out_even_when_named_after_crossing(bundled, staff):
    walks = [
        Walk(None, 0, 2, LEFT, MIDDLE + 0.15, outfit=RED),
        Walk(ADA, 2, 4, MIDDLE + 0.15, RIGHT, outfit=RED),
        Walk(STRANGER, 6, 9, RIGHT, LEFT, outfit=GREEN),
    ]
    story = Story(bundled, lines=DOOR, staff=staff).play(walks, 9, size=SIZE)
    assert crossings(story) == [("door", "in"), ("door", "out")]
    assert totals(story) == {"out": 1}


def test_nobody_is_seen_inside_a_mask(pack):
    walks = [
        Walk(ADA, 0, 2, LEFT, LEFT + 0.1, outfit=RED),
        Walk(STRANGER, 0, 2, RIGHT, RIGHT - 0.05, outfit=GREEN),
    ]
    story = Story(pack, masks=("0,0,0.5,0,0.5,1,0,1",)).play(walks, 2, size=SIZE)
    assert story.told == [("appeared", None), ("unknown", None)]
    assert {len(result.sightings) for result in story.results[5:]} == {1}
