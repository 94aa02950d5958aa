import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.track import expert, kalman
from tests.stories import ADA

GREY = cv2.resize(
    cv2.imread(str(ADA), cv2.IMREAD_GRAYSCALE), (64, 64), interpolation=cv2.INTER_AREA
)
POSE = np.array([32, 32, math.log(30), 0])
EXPERT = expert.train(GREY, POSE)


def unsure_state(pose):
    return kalman.start(pose, np.array([30, 30, 1.0, 1.0]), np.ones(4))


@given(st.floats(-5, 5), st.floats(-5, 5), st.floats(-0.07, 0.07), st.floats(-0.15, 0.15))
def test_it_undoes_shift_scale_and_rotation(x, y, log_size, roll):
    state = unsure_state(POSE + np.array([x, y, log_size, roll]))
    grip = expert.step(GREY, state, *EXPERT)
    assert grip > 0.9
    assert (abs(state[:, kalman.VALUE] - POSE) < (0.8, 0.8, 0.04, 0.06)).all()


def test_a_face_at_rest_does_not_drift_when_the_light_changes():
    state = unsure_state(POSE)
    for _ in range(300):
        expert.coast(state, 1 / 30)
        expert.step(GREY // 2 + 20, state, *EXPERT)
    assert state[:, kalman.VALUE] == pytest.approx(POSE, abs=0.05)


def test_without_the_face_it_reports_no_grip_and_leaves_the_state_alone():
    state = unsure_state(POSE)
    other = np.random.default_rng(0).integers(0, 256, GREY.shape, "u1")
    assert expert.step(other, state, *EXPERT) < expert.MIN_GRIP
    assert (state == unsure_state(POSE)).all()


@given(st.floats(-500, 500), st.floats(-500, 500), st.floats(0, 7), st.sampled_from([0, 1]))
def test_any_pose_and_a_blank_picture_give_finite_answers(x, y, log_size, gain):
    pose = np.array([x, y, log_size, 0.3])
    state = unsure_state(pose)
    grip = expert.step(GREY * gain, state, *expert.train(GREY * gain, pose))
    assert math.isfinite(grip)
    assert np.isfinite(state).all()
