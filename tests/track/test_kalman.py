import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.track import kalman


def fresh():
    return kalman.start(np.zeros(1), np.ones(1), np.ones(1))


def test_it_smooths_noise_and_learns_the_direction_of_travel():
    rng, state, errors = np.random.default_rng(0), fresh(), []
    for truth in np.arange(300) / 30:
        kalman.predict(state, 0, 1 / 30, 1.0, 0.5)
        kalman.correct(state, 0, truth + rng.normal(0, 0.1), 0.01)
        errors.append(state[0, kalman.VALUE] - truth)
    assert np.std(errors) < 0.07
    assert state[0, kalman.RATE] > 0.3


@given(st.lists(st.tuples(st.floats(0, 1e5), st.floats(1e-6, 1e3)), max_size=30))
def test_the_covariance_stays_valid_at_any_frame_rate(steps):
    state = fresh()
    for dt_s, variance in steps:
        kalman.predict(state, 0, dt_s, 2.0, 0.5)
        kalman.correct(state, 0, 1.0, variance)
    _, _, value_var, shared_var, rate_var = state[0]
    assert value_var > 0
    assert value_var * rate_var >= shared_var**2 - 1e-9


def test_a_measurement_counts_by_its_variance():
    state = fresh()
    kalman.correct(state, 0, 8.0, 3.0)
    assert state[0, [kalman.VALUE, kalman.VALUE_VAR]] == pytest.approx([2, 0.75])
