import pickle

import numpy as np
import pytest
from hypothesis import given

from edge.recognize.evidence import Evidence, weight_of
from tests.recognize.faces import face, like, seeds, summary_of, views_of


@given(seeds)
def test_many_views_come_nearer_the_face_than_any_one(seed):
    rng = np.random.default_rng(seed)
    views = views_of(own := face(rng), 12, rng)
    assert summary_of(views).template @ own > (views @ own).max() + 0.1


@given(seeds)
def test_a_few_good_views_outvote_a_long_run_of_poor_ones(seed):
    rng, evidence = np.random.default_rng(seed), Evidence()
    own = face(rng)
    for view in views_of(like(own, 0.2, rng), 300, rng, 0.4):
        evidence.add(view, weight_of(0.85))
    for view in views_of(own, 4, rng, 0.4):
        evidence.add(view, weight_of(0.45))
    assert evidence.summary().template @ own > 0.9


def test_one_view_that_outweighs_the_rest_counts_as_about_one():
    rng, evidence = np.random.default_rng(0), Evidence()
    for index, view in enumerate(views_of(face(rng), 10, rng, 0.4)):
        evidence.add(view, 100.0 if index == 4 else 1.0)
    assert evidence.summary().views < 1.3
    assert summary_of(views_of(face(rng), 10, rng, 0.4)).views == pytest.approx(10)


def test_its_size_is_constant():
    rng, evidence, sizes = np.random.default_rng(0), Evidence(), []
    for _ in range(2):
        for _ in range(1000):
            evidence.add(face(rng), 1.0)
        sizes.append(len(pickle.dumps(evidence)))
    assert sizes[0] == sizes[1]
