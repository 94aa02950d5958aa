import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.demo import scene
from edge.detect.faces import FaceDetector
from edge.track.attractor import CHIP_PX, DESATURATION, RECEPTORS, Attractor, receptors
from edge.track.looks import look_of, recalled
from tests.stories import ADA, STRANGER

seeds = st.integers(0, 10_000)


def taught(rng, tags=5, each=4):
    stimuli = rng.choice(np.array([-1, 1], "f4"), (tags * each, RECEPTORS))
    network = Attractor(tags, len(stimuli))
    assert all(network.learn(stimulus, i % tags) for i, stimulus in enumerate(stimuli))
    return network, stimuli


def test_the_planes_are_brightness_and_the_two_gradients():
    ramp = np.tile(np.arange(CHIP_PX, dtype="u1"), (CHIP_PX, 1))
    chip = np.ascontiguousarray(8 * ramp - ramp.T + 30)
    bright, across, down = receptors(chip).reshape(3, CHIP_PX, CHIP_PX)
    assert (bright == np.where(chip >= chip.mean(), 1, -1)).all()
    assert (across == 1).all()
    assert (down == -1).all()


@given(seeds)
def test_a_noisy_pattern_falls_to_its_own_name_tag(seed):
    rng = np.random.default_rng(seed)
    network, stimuli = taught(rng)
    noisy = stimuli[7] * np.where(rng.random(RECEPTORS) < 0.3, -1, 1)
    assert (network.recall(noisy) > 0).tolist() == [tag == 2 for tag in range(5)]


@settings(max_examples=5)
@given(seeds)
def test_recall_agrees_with_the_desaturated_pseudo_inverse_matrix(seed):
    network, stimuli = taught(np.random.default_rng(seed))
    patterns = np.array([network.pattern(each, i % 5) for i, each in enumerate(stimuli)]).T
    synapses = patterns @ np.linalg.pinv(patterns)
    synapses[np.diag_indices_from(synapses)] *= DESATURATION
    expected = (synapses @ patterns[:, 3])[RECEPTORS:]
    assert network.recall(stimuli[3]) == pytest.approx(expected, abs=1e-3)


def test_it_admits_only_novel_patterns_and_only_while_there_is_room():
    first, second, third = np.random.default_rng(0).choice([-1, 1], (3, RECEPTORS))
    network = Attractor(2, 2)
    assert [network.learn(each, 0) for each in (first, first, second, third)] == [1, 0, 1, 0]


def test_it_tells_two_faces_apart_in_one_scene(bundled):
    detector, looks = FaceDetector(bundled), []
    for portrait in (ADA, STRANGER):
        walk = scene.Walk(portrait, 0, 2, 0.3 + 0.5j, 0.7 + 0.5j)
        looks.append([])
        for image in scene.pictures([walk], 2, (160, 120), 6):
            points = detector.scan(image, 0.5)[0].points
            looks[-1].append(look_of(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), points))
    known = [each[:6] for each in looks]
    assert [recalled(look, known) for each in looks for look in each[6:]] == [0] * 6 + [1] * 6
