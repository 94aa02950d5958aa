import cv2
import numpy as np
import pytest

from edge.geometry import Box
from edge.track.fusion.subspace import Subspace, tensors
from edge.track.fusion.tracker import ObjectTracker
from edge.track.fusion.vocabulary import Vocabulary
from edge.track.fusion.windows import Window, peak
from tests.stories import ADA


def texture(seed, size, grain=6):
    noise = np.random.default_rng(seed).integers(
        0, 256, (size[1] // grain, size[0] // grain, 3), "u1"
    )
    return cv2.resize(noise, size, interpolation=cv2.INTER_CUBIC)


def scene(box, wall=None):
    image = cv2.GaussianBlur(texture(0, (320, 240), 12), (0, 0), 3) // 2 + 60
    x, y, w, h = map(round, box)
    image[y : y + h, x : x + w] = cv2.resize(
        cv2.imread(str(ADA)), (w, h), interpolation=cv2.INTER_AREA
    )
    if wall:
        image[:, wall[0] : wall[1]] = 110
    return image


def follow(path, wall=None, **options):
    tracker = ObjectTracker(**options)
    tracker.init(scene(path[0], wall), path[0])
    return [(tracker.update(scene(box, wall)).iou(box), tracker.level) for box in path[1:]]


def test_it_follows_an_object_that_moves_and_doubles_in_size_without_model_fusion():
    path = [Box.around(60 + 80j + (2 + 0.5j) * i, *[30 + 0.3 * i] * 2) for i in range(100)]
    overlaps, levels = zip(*follow(path), strict=True)
    assert min(overlaps) > 0.75
    assert set(levels) == {"rvm", "filters"}


def test_only_model_fusion_finds_it_again_beyond_a_wall():
    path = [Box(30 + 2.5 * i, 100, 36, 36) for i in range(100)]
    assert follow(path, (120, 190))[-1][0] > 0.7
    assert follow(path, (120, 190), levels=("rvm", "filters"))[-1][0] < 0.3


def test_the_patches_vote_for_the_centre_of_a_half_hidden_object():
    before, after = Box(100, 100, 48, 48), Box(130, 85, 48, 48)
    vocabulary = Vocabulary([(Window(scene(before), before), 0j)])
    wide = Window(scene(after, (160, 200)), before, 3)
    assert abs(wide.at(peak(vocabulary.votes(wide))) - after.centre) < 5


def test_the_main_model_learns_to_expect_a_change_of_light():
    box = Box(100, 100, 48, 48)

    def patch(slope, centre=box.centre):
        shade = np.clip(1 + slope * (np.arange(320) - 124) / 24, 0, 2)[:, None]
        return tensors(cv2.convertScaleAbs(scene(box) * shade), np.array([centre]), box)

    model = Subspace(patch(0))
    for slope in np.linspace(-0.5, 0.5, 9)[[0, 8, 1, 7, 2, 6]]:
        model.learn(patch(slope))
    assert model.residuals(patch(0.45)) < 0.6 * Subspace(patch(0)).residuals(patch(0.45))
    assert model.residuals(patch(0.45)) < model.residuals(patch(0, box.centre + 12)) / 3


@pytest.mark.parametrize("box", [(0, 0, 1, 1), (0, 0, 64, 48), (60, 2, 6, 40), (-5, -5, 20, 20)])
@pytest.mark.parametrize("levels", [1, 256])
def test_any_box_on_blank_or_noisy_grey_pictures_gives_finite_boxes(box, levels):
    rng, tracker = np.random.default_rng(0), ObjectTracker()
    tracker.init(rng.integers(0, levels, (48, 64), "u1"), box)
    assert np.isfinite(
        [tracker.update(rng.integers(0, levels, (48, 64), "u1")) for _ in range(15)]
    ).all()


@pytest.mark.parametrize(
    "box", [(10, 10, 0, 5), (10, 10, -5, 5), (400, 10, 5, 5), (np.nan, 1, 5, 5)]
)
def test_a_box_of_no_size_or_outside_the_picture_is_refused(box):
    with pytest.raises(ValueError, match="box"):
        ObjectTracker().init(np.zeros((240, 320, 3), "u1"), box)
