import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.recognize.decision import best_match
from edge.recognize.embedder import unit
from tests.recognize.faces import enrolled, face, like, seeds, summary_of, views_of, visit


@pytest.mark.parametrize("count", [1, 5, 50, 500])
def test_the_right_person_is_named_and_a_stranger_is_not(bundled, count):
    rng = np.random.default_rng(count)
    faces, _, memory = enrolled(bundled, count, rng)
    assert visit(memory, views_of(faces[-1], 14, rng)).person.name == f"p{count - 1}"
    stranger = visit(memory, views_of(face(rng), 14, rng))
    assert (stranger.person, stranger.unknown) == (None, True)


@given(seeds, st.integers(3, 12), st.data())
def test_one_lucky_frame_names_nobody(bundled, seed, count, data):
    rng = np.random.default_rng(seed)
    faces, _, memory = enrolled(bundled, 5, rng)
    views = views_of(face(rng), count, rng)
    views[data.draw(st.integers(0, count - 1))] = faces[0]
    assert visit(memory, views).person is None


@given(seeds)
def test_a_face_between_two_people_names_neither_and_is_not_called_unknown(bundled, seed):
    rng = np.random.default_rng(seed)
    _, views, memory = enrolled(bundled, 2, rng)
    between = unit(sum(unit(each.mean(0)) for each in views.values()))
    identity = visit(memory, views_of(between, 14, rng, 0.3))
    assert (identity.person, identity.unknown, identity.match.rivalled) == (None, False, True)


def test_clear_evidence_names_sooner_and_with_more_confidence_than_poor(bundled):
    rng = np.random.default_rng(0)
    _, views, memory = enrolled(bundled, 1, rng)
    centre = unit(views[memory.people[0]].mean(0))
    clear, poor = (
        visit(memory, views_of(like(centre, cosine, rng), 14, rng, 0.3))
        for cosine in (0.95, memory.threshold + 0.07)
    )
    assert clear.person == poor.person == memory.people[0]
    assert clear.taken == 3 < poor.taken
    assert memory.confidence(clear.match.strength) > memory.confidence(poor.match.strength)


def test_the_same_likeness_is_stronger_from_more_views(bundled):
    rng = np.random.default_rng(0)
    faces, _, memory = enrolled(bundled, 5, rng)
    view = like(faces[0], 0.6, rng)
    few, many = (best_match(memory, summary_of([view] * count)).strength for count in (3, 12))
    assert few + 0.05 < many
