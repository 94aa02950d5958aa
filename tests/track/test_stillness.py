import cv2
import numpy as np
import pytest

from edge.demo.scene import Walk
from tests.stories import ADA, STRANGER, Story

LEFT, MIDDLE = 0.25 + 0.5j, 0.5 + 0.5j
POSTER = Walk(ADA, 0, 60, MIDDLE, MIDDLE, sway=0)
CAMERAS = {
    "shakes": lambda t: (0.6 * np.sin(7 * t), 1, 2.5 * np.sin(11 * t), 2 * np.cos(13 * t) - 2),
    "is bumped": lambda t: (1.5 * (t > 3), 1, 7 * (t > 3), -4 * (t > 3)),
    "pans": lambda t: (0, 1, 7 * t, 0),
    "zooms": lambda t: (0, 1 + 0.05 * t, 0, 0),
}


def through(camera):
    def edit(image, time_s):
        angle, zoom, *shift = CAMERAS[camera](time_s)
        matrix = cv2.getRotationMatrix2D((100, 80), angle, zoom)
        matrix[:, 2] += shift
        return cv2.warpAffine(image, matrix, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)

    return edit


@pytest.mark.parametrize("camera", CAMERAS)
def test_a_poster_is_nobody_when_the_camera_moves(pack, camera):
    story = Story(pack).play([POSTER], 6, size=(320, 240), edit=through(camera))
    assert story.told == []
    assert story.results[-1].sightings[0].reason == "has not moved"


@pytest.mark.parametrize("camera", CAMERAS)
def test_a_person_is_somebody_when_the_camera_moves(bundled, camera):
    walks = [Walk(ADA, 0, 2, LEFT, LEFT + 0.1)]
    story = Story(bundled).play(walks, 2, size=(320, 240), edit=through(camera))
    assert story.told == [("appeared", None), ("identified", "Ada")]


def test_a_poster_has_a_box_but_no_events_as_light_changes_and_things_pass(pack):
    def disturb(image, time_s):
        cv2.rectangle(image, (round(40 * time_s) - 60, 0, 24, 120), (60, 40, 30), cv2.FILLED)
        return cv2.convertScaleAbs(image, alpha=0.5 if time_s > 5 else 1)

    story = Story(pack).play([POSTER], 8, edit=disturb)
    assert story.told == []
    assert story.results[0].sightings
    assert story.results[-1].sightings


def test_a_poster_does_not_take_over_from_someone_who_stood_before_it(pack):
    near = MIDDLE + 0.03
    walks = [
        POSTER,
        Walk(STRANGER, 3, 5, LEFT, near, (16, 16)),
        Walk(STRANGER, 5, 9, near, near, (16, 16)),
    ]
    story = Story(pack).play(walks, 12, size=(320, 240))
    assert story.told == [("appeared", None), ("unknown", None), ("left", None)]


def test_someone_who_comes_in_and_sits_still_stays_present(pack):
    walks = [Walk(ADA, 0, 1, LEFT, MIDDLE), Walk(ADA, 1, 20, MIDDLE, MIDDLE, sway=0)]
    assert Story(pack).play(walks, 20).told == [("appeared", None), ("identified", "Ada")]
