import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.recognize.decision import best_match
from edge.recognize.embedder import unit
from edge.recognize.gallery import Person
from edge.recognize.memory import Memory

seeds = st.integers(0, 10_000)


def views_of(face, count, rng, noise=0.9):
    return unit(face + noise * unit(rng.standard_normal((count, 256))))


def enrolled(card, count, rng):
    faces = unit(rng.standard_normal((count, 256)))
    views = {Person.named(f"p{i}"): views_of(face, 3, rng) for i, face in enumerate(faces)}
    return faces, views, Memory(views, card)


@pytest.mark.parametrize("count", [1, 5, 50, 500])
def test_the_right_person_is_named_and_a_stranger_is_not(bundled, count):
    rng = np.random.default_rng(count)
    faces, _, memory = enrolled(bundled.embedder, count, rng)
    match = best_match(memory, views_of(faces[-1], 8, rng))
    assert match.person.name == f"p{count - 1}"
    assert match.strength > memory.threshold
    stranger = views_of(unit(rng.standard_normal(256)), 8, rng)
    assert best_match(memory, stranger).strength < memory.threshold


@given(seeds, st.integers(3, 12), st.data())
def test_one_lucky_frame_names_nobody(bundled, seed, count, data):
    rng = np.random.default_rng(seed)
    faces, _, memory = enrolled(bundled.embedder, 5, rng)
    views = views_of(unit(rng.standard_normal(256)), count, rng)
    views[data.draw(st.integers(0, count - 1))] = faces[0]
    assert best_match(memory, views).strength < memory.threshold


@given(seeds)
def test_a_face_between_two_people_names_neither(bundled, seed):
    rng = np.random.default_rng(seed)
    _, views, memory = enrolled(bundled.embedder, 2, rng)
    between = unit(sum(unit(each.mean(0)) for each in views.values()))
    assert best_match(memory, views_of(between, 8, rng, 0.3)).strength < memory.threshold


def test_many_views_of_one_person_do_not_outweigh_another(bundled):
    rng = np.random.default_rng(0)
    faces, views, memory = enrolled(bundled.embedder, 3, rng)
    views[memory.people[0]] = np.tile(views[memory.people[0]], (50, 1))
    repeated = Memory(views, bundled.embedder)
    assert repeated.potentials(faces) == pytest.approx(memory.potentials(faces), abs=1e-4)
