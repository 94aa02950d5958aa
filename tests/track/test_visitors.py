import cv2
import pytest

from edge.demo.bodies import body_box
from edge.demo.scene import Walk
from edge.detect.faces import FaceDetector
from edge.detect.people import PersonDetector
from edge.recognize import returns
from edge.recognize.chips import View
from edge.recognize.embedder import Embedder
from edge.track.clothes import BodyEmbedder
from tests.stories import ADA, GREEN, RED, STRANGER, Story, memory_of, spy

LEFT, MIDDLE, RIGHT = 0.2 + 0.2j, 0.5 + 0.2j, 0.8 + 0.2j
SIZE = (320, 240)
ADAS_VISIT = [("appeared", None), ("identified", "Ada"), ("left", "Ada")]


def play(pack, walks, duration_s, **options):
    return Story(pack).play(walks, duration_s, size=SIZE, **options)


def test_a_face_and_its_body_are_one_visit_and_the_name_lasts_ten_seconds_turned_away(pack):
    walks = [
        Walk(ADA, 0, 2, LEFT, MIDDLE, outfit=RED),
        Walk(None, 2, 12, MIDDLE, RIGHT, outfit=RED),
        Walk(ADA, 12, 14, RIGHT, MIDDLE, outfit=RED),
    ]
    story = play(pack, walks, 16, fps=10)
    assert story.told == ADAS_VISIT
    (facing,), (turned,) = story.results[15].sightings, story.results[110].sightings
    assert facing.face.cover(facing.body) > 0.9
    assert (turned.track, turned.face, turned.name) == (facing.track, None, "Ada")
    assert story.events[-1].frame / 10 < 16


def test_a_back_is_a_visit_with_no_verdict_until_it_turns(pack):
    walks = [Walk(None, 0, 3, LEFT, MIDDLE, outfit=RED), Walk(ADA, 3, 5, MIDDLE, RIGHT, outfit=RED)]
    story = play(pack, walks, 5)
    assert story.told == ADAS_VISIT[:2]
    assert story.results[40].sightings[0].reason == "no face"
    assert story.events[0].box[3] > 0.7 > 0.3 > story.events[1].box[3]


@pytest.mark.parametrize("head", [None, STRANGER])
def test_adas_clothes_name_nobody(pack, head):
    walks = [Walk(ADA, 0, 2, LEFT, MIDDLE, outfit=RED), Walk(head, 5, 8, LEFT, MIDDLE, outfit=RED)]
    story = play(pack, walks, 8)
    assert story.told[:4] == [*ADAS_VISIT, ("appeared", None)]
    assert story.results[-1].presence.names == ()


@pytest.mark.parametrize(
    ("outfit", "remembered_s", "names"), [(RED, 120, ("Ada",)), (GREEN, 120, ()), (RED, 2, ())]
)
def test_a_weak_match_names_ada_only_soon_after_and_in_the_same_clothes(
    bundled, monkeypatch, outfit, remembered_s, names
):
    monkeypatch.setattr(returns, "RETURN_S", remembered_s)
    memory = memory_of(bundled, Ada=ADA)
    story = Story(bundled, memory).play([Walk(ADA, 0, 2, LEFT, MIDDLE, outfit=RED)], 5, size=SIZE)
    assert story.told == ADAS_VISIT
    image = cv2.imread(str(ADA))
    face = FaceDetector(bundled).scan(image, 0.5)[0]
    best = memory.potentials(Embedder(bundled)(View(image, face.points))).max()
    monkeypatch.setattr(memory, "threshold", 1.15 * best)
    story.play([Walk(ADA, 0, 3, LEFT, MIDDLE, outfit=outfit)], 3, size=SIZE)
    assert story.results[-1].presence.names == names


@pytest.mark.parametrize("ada_in_front", [True, False])
def test_two_backs_cross_and_the_name_stays_on_adas(pack, ada_in_front):
    near = (8, 8)
    hers = [
        Walk(ADA, 0, 2, LEFT - 0.05, LEFT, outfit=RED),
        Walk(None, 2, 3, LEFT, LEFT, (12, 8), outfit=RED),
        Walk(None, 3, 7, LEFT, RIGHT, near, outfit=RED),
    ]
    other = [Walk(None, 3, 7, RIGHT, LEFT, near, outfit=GREEN)]
    story = play(pack, other + hers if ada_in_front else hers + other, 7)
    left, right = sorted(story.results[-1].sightings, key=lambda sighting: sighting.body.x)
    assert (left.name, right.name) == (None, "Ada")
    assert story.told == [*ADAS_VISIT[:2], ("appeared", None)]


@pytest.mark.parametrize("gap_s", [0, 0.2, 0.8])
def test_another_back_in_adas_place_does_not_keep_her_name(pack, gap_s):
    walks = [
        Walk(ADA, 0, 2, LEFT, MIDDLE, outfit=RED),
        Walk(None, 2, 3, MIDDLE, MIDDLE, outfit=RED),
        Walk(None, 3 + gap_s, 7, MIDDLE, RIGHT, outfit=GREEN),
    ]
    story = play(pack, walks, 7)
    assert story.results[-1].presence.count == 1
    assert all(not result.presence.names for result in story.results[round(5.5 * 15) :])


def test_a_life_size_poster_is_nobody_while_somebody_walks_past(pack):
    walks = [
        Walk(ADA, 0, 9, MIDDLE, MIDDLE, (8, 8), sway=0, outfit=RED),
        Walk(None, 3, 7, LEFT - 0.1, RIGHT + 0.1, (8, 8), outfit=GREEN),
    ]
    story = play(pack, walks, 9)
    assert story.told == [("appeared", None), ("left", None)]
    assert story.results[-1].sightings[0].reason == "has not moved"


def test_a_lone_walker_is_boxed_in_every_frame_from_few_sweeps_and_no_embedding(bundled):
    walk = Walk(None, 0, 6, LEFT, RIGHT, (4, 4), outfit=RED)
    with spy(BodyEmbedder, "__call__") as embed, spy(PersonDetector, "scan") as scan:
        story = play(bundled, [walk], 6, fps=30)
    assert embed.call_count == 0
    assert scan.call_count < 0.25 * len(story.results)
    for index, result in enumerate(story.results[6:], 6):
        (sighting,) = result.sightings
        assert sighting.body.iou(body_box(*walk.head(index / 30, SIZE))) > 0.6


def test_the_lights_going_out_and_on_again_make_nobody(pack):
    def switch(image, time_s):
        return cv2.convertScaleAbs(image, alpha=0.1) if 2 < time_s < 4 else image

    assert play(pack, [Walk(None, 0, 7, MIDDLE, MIDDLE, (6, 6), 0, RED)], 7, edit=switch).told == []
