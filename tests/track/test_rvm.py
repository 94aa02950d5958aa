import numpy as np
import pytest
from sklearn_rvm import EMRVR

from edge.track import rvm

X = np.linspace(-10, 10, 100)
NOISE = 0.05


def curve(x):
    return np.sinc(x / np.pi) + 0.4 * np.sin(1.1 * x)


def kernel(a, b):
    return np.exp(-((a[:, None] - b) ** 2) / 2)


def toy(seed):
    """As in the one-dimensional example of Williams, Blake and Cipolla: 100 noisy points."""
    return curve(X) + np.random.default_rng(seed).normal(0, NOISE, len(X))


def predict(found, x):
    k = kernel(x, X[found.chosen])
    return k @ found.weights, np.outer(1 + (k @ found.spread * k).sum(1), found.noise) ** 0.5


@pytest.mark.parametrize("seed", range(5))
def test_about_a_dozen_of_a_hundred_points_explain_the_curve(seed):
    found = rvm.fit(kernel(X, X), toy(seed)[:, None], 100, 1000)
    between = X[:-1] + 0.1
    assert 9 <= len(found.chosen) <= 16
    assert np.sqrt(np.mean((predict(found, between)[0][:, 0] - curve(between)) ** 2)) < 0.6 * NOISE
    assert np.sqrt(found.noise[0]) == pytest.approx(NOISE, rel=0.25)


@pytest.mark.parametrize("seed", range(5))
def test_it_agrees_with_an_implementation_of_tippings_original_method(seed):
    other = EMRVR(kernel="rbf", gamma=0.5, bias_used=False)
    other.fit(X[:, None], toy(seed))
    their_mean, their_sd = other.predict(X[:, None], return_std=True)
    found = rvm.fit(kernel(X, X), toy(seed)[:, None], 100, 1000)
    mean, sd = predict(found, X)
    assert abs(len(found.chosen) - len(other.relevance_)) <= 3
    assert np.sqrt(np.mean((mean[:, 0] - their_mean) ** 2)) < 0.25 * NOISE
    assert np.median(sd) == pytest.approx(np.median(their_sd), rel=0.1)


def test_outputs_share_vectors_but_each_has_its_own_noise():
    targets = np.stack([toy(0), 10 * toy(1)], axis=1)
    found = rvm.fit(kernel(X, X), targets, 100, 1000)
    assert np.sqrt(found.noise) == pytest.approx([NOISE, 10 * NOISE], rel=0.3)


def test_the_limit_on_vectors_holds():
    assert len(rvm.fit(kernel(X, X), toy(0)[:, None], 5, 1000).chosen) == 5
