from unittest.mock import patch

import cv2
import numpy as np
import pytest

from edge.demo.scene import Walk
from edge.detect.faces import FaceDetector
from edge.events import Presence
from edge.recognize.embedder import Embedder
from tests.stories import ADA, STRANGER, Story, memory_of, spy

LEFT, MIDDLE, RIGHT = 0.25 + 0.5j, 0.5 + 0.5j, 0.75 + 0.5j
ADAS_VISIT = [("appeared", None), ("identified", "Ada"), ("left", "Ada")]


@pytest.mark.parametrize("fps", [5, 15, 30])
def test_ada_is_named_at_twelve_pixels_and_leaves_within_two_seconds(pack, fps):
    story = Story(pack).play([Walk(ADA, 0.4, 2.4, LEFT, MIDDLE)], 4.6, fps)
    assert story.told == ADAS_VISIT
    appeared, identified, left = story.events
    assert identified.since == appeared.time
    assert 0.95 <= identified.confidence <= 1
    assert 2.4 < left.frame / fps <= 4.4
    assert 1 < left.duration_s <= 2
    assert left.box[0] + left.box[2] / 2 == pytest.approx(0.5, abs=0.04)


def test_a_stranger_is_unknown_once_however_long_they_stay(pack):
    story = Story(pack).play([Walk(STRANGER, 0, 20, LEFT, RIGHT)], 22)
    assert story.told == [("appeared", None), ("unknown", None), ("left", None)]
    assert story.results[150].presence == Presence(1, (), 1)
    assert story.results[-1].presence == Presence()


def test_a_brief_occlusion_is_one_visit(pack):
    walks = [Walk(ADA, 0, 2, LEFT, MIDDLE), Walk(ADA, 2.8, 4, MIDDLE, RIGHT)]
    assert Story(pack).play(walks, 6).told == ADAS_VISIT


def test_a_stranger_who_takes_adas_place_loses_her_name(pack):
    walks = [Walk(ADA, 0, 2, LEFT, MIDDLE), Walk(STRANGER, 2.5, 6, MIDDLE, RIGHT)]
    story = Story(pack).play(walks, 8)
    assert story.told[:3] == [("appeared", None), ("identified", "Ada"), ("retracted", "Ada")]
    assert story.told[3:] == [("unknown", None), ("left", None)]
    assert all(not result.presence.names for result in story.results[round(3.3 * 15) :])


def test_ada_is_named_promptly_when_she_takes_a_strangers_place(pack):
    walks = [Walk(STRANGER, 0, 6, LEFT, MIDDLE), Walk(ADA, 6.5, 7.5, MIDDLE, RIGHT)]
    assert Story(pack).play(walks, 7.5).told[1:] == [("unknown", None), ("identified", "Ada")]


@pytest.mark.parametrize("stranger_in_front", [True, False])
def test_a_stranger_who_crosses_ada_does_not_leave_with_her_name(pack, stranger_in_front):
    walks = [Walk(ADA, 0, 5, LEFT, RIGHT), Walk(STRANGER, 0, 5, RIGHT, LEFT)]
    story = Story(pack).play(walks if stranger_in_front else walks[::-1], 5, size=(320, 240))
    assert all(len(result.presence.names) <= 1 for result in story.results)
    on_the_left, on_the_right = sorted(story.results[-1].sightings, key=lambda s: s.face.x)
    assert (on_the_left.name, on_the_right.name) == (None, "Ada")


def test_one_name_is_never_on_two_tracks(pack):
    walks = [Walk(ADA, 0, 3, LEFT, LEFT + 0.1), Walk(ADA, 1, 3, RIGHT, RIGHT + 0.1)]
    story = Story(pack).play(walks, 3)
    assert story.results[-1].presence == Presence(2, ("Ada",), 0)
    assert story.results[-1].sightings[1].reason == "name in use"


def test_a_name_goes_at_once_to_the_track_that_finds_its_owner_again(pack):
    walks = [Walk(ADA, 0, 2, 0.1 + 0.5j, 0.15 + 0.5j), Walk(ADA, 2.1, 4, 0.9 + 0.5j, RIGHT)]
    story = Story(pack).play(walks, 4, size=(320, 240))
    assert story.told[2:] == [("appeared", None), ("left", "Ada"), ("identified", "Ada")]
    assert story.events[3].reason == "replaced"


def test_someone_too_small_to_name_is_named_when_they_come_closer(pack):
    walks = [
        Walk(ADA, 0, 10, LEFT, MIDDLE, (6, 6)),
        Walk(ADA, 10, 13, MIDDLE, RIGHT, (6, 16)),
    ]
    story = Story(pack).play(walks, 13)
    assert story.told == ADAS_VISIT[:2]
    assert story.events[1].frame > 10 * 15
    assert story.results[100].sightings[0].reason == "too small"


def test_someone_four_metres_away_is_named_from_a_large_stream(pack):
    walks = [Walk(ADA, 0.4, 2, 0.3 + 0.45j, 0.5 + 0.45j, (15, 15))]
    story = Story(pack).play(walks, 2, fps=10, size=(1280, 960))
    assert story.told == ADAS_VISIT[:2]
    assert story.results[-1].sightings[0].eye_distance_px == pytest.approx(15, abs=2)


def test_two_people_who_change_places_out_of_sight_keep_their_tracks(pack):
    left, right = 0.42 + 0.5j, 0.58 + 0.5j
    walks = [
        Walk(ADA, 0, 2, LEFT, left),
        Walk(STRANGER, 0, 2, RIGHT, right),
        Walk(ADA, 2.6, 4, right, right + 0.1),
        Walk(STRANGER, 2.6, 4, left, left - 0.1),
    ]
    story = Story(pack).play(walks, 4, size=(320, 240))
    assert [kind for kind, _ in story.told if kind in ("retracted", "left")] == []
    assert max(story.results[-1].sightings, key=lambda s: s.face.x).name == "Ada"


def test_ada_keeps_her_name_while_her_face_is_a_blur(pack):
    def blur(image, time_s):
        return cv2.GaussianBlur(image, (0, 0), 2) if 1 < time_s < 11 else image

    story = Story(pack).play([Walk(ADA, 0, 12, LEFT, RIGHT)], 12, edit=blur)
    assert story.told == ADAS_VISIT[:2]


def test_of_identical_twins_neither_is_named(pack):
    story = Story(pack, memory_of(pack, Ada=ADA, Eve=ADA)).play([Walk(ADA, 0, 3, LEFT, RIGHT)], 3)
    assert story.told == ADAS_VISIT[:1]
    assert story.results[-1].sightings[0].reason == "two close matches"


def test_forgetting_someone_in_view_takes_their_name_away(bundled):
    story = Story(bundled).play([Walk(ADA, 0, 1, LEFT, MIDDLE)], 1)
    story.pipeline.remember(memory_of(bundled))
    story.play([Walk(ADA, 0, 1.5, MIDDLE, RIGHT)], 1.5)
    assert story.told[2:] == [("retracted", "Ada"), ("unknown", None)]
    assert story.events[2].reason == "forgotten"


def test_with_nobody_enrolled_no_template_is_computed(bundled):
    story = Story(bundled, memory_of(bundled))
    with patch.object(Embedder, "raw", side_effect=AssertionError):
        story.play([Walk(ADA, 0, 2, LEFT, MIDDLE)], 2)
    assert story.told == [("appeared", None), ("unknown", None)]


def test_the_detector_rests_in_an_empty_room_and_between_looks_at_a_face(bundled):
    story = Story(bundled)
    with (
        spy(FaceDetector, "scan") as scan,
        spy(FaceDetector, "inspect") as inspect,
    ):
        story.play([], 10, fps=30)
        assert scan.call_count <= 3
        story.play([Walk(ADA, 0, 10, LEFT, RIGHT)], 10, fps=30)
    assert scan.call_count + inspect.call_count < 75
    assert all(len(result.sightings) == 1 for result in story.results[303:])


def test_a_camera_that_comes_back_at_another_size_starts_afresh(bundled):
    walks = [Walk(ADA, 0, 1, LEFT, MIDDLE)]
    story = Story(bundled).play(walks, 1).play(walks, 1, size=(320, 240))
    assert story.told == [*ADAS_VISIT, *ADAS_VISIT[:2]]


@pytest.mark.parametrize("size", [(1, 1), (2, 9), (33, 7), (320, 3)])
def test_frames_of_any_size_are_taken(pack, size):
    assert Story(pack).play([], 0.3, size=size).told == []


def test_noise_and_darkness_are_nobody(pack):
    rng = np.random.default_rng(0)

    def spoil(image, time_s):
        return rng.integers(0, 256 if time_s < 2 else 6, image.shape, "u1")

    assert Story(pack).play([], 4, edit=spoil).told == []
