import numpy as np
import pytest
from hypothesis import given, settings

from edge.recognize.embedder import Embedder, unit
from edge.recognize.gallery import MAX_LEARNT, Person
from edge.recognize.memory import MAX_VECTORS, Memory, novel
from tests.recognize.faces import enrolled, face, like, memory_from, seeds, views_of, visit


@given(seeds)
def test_only_novel_views_are_admitted(seed):
    rng = np.random.default_rng(seed)
    views = views_of(face(rng), 5, rng)
    mixtures = unit(rng.random((20, 5)) @ views)
    assert len(novel(np.concatenate([views, mixtures, views]))) == 5


def test_a_persons_share_of_the_memory_is_bounded():
    rng = np.random.default_rng(0)
    assert len(novel(views_of(face(rng), 600, rng))) == MAX_VECTORS


def test_many_views_of_one_person_do_not_outweigh_another(bundled):
    faces, views, memory = enrolled(bundled, 3, np.random.default_rng(0))
    views[memory.people[0]] = np.tile(views[memory.people[0]], (50, 1))
    repeated = memory_from(bundled, views)
    assert repeated.potentials(faces[1]) == pytest.approx(memory.potentials(faces[1]), abs=1e-4)


def test_a_crowded_kind_of_face_is_discounted_and_no_kind_is_favoured(bundled):
    rng, embedder = np.random.default_rng(0), Embedder(bundled)
    common = unit(np.load(bundled.folder / bundled.embedder.cohort)["centres"].astype("f4"))
    assert np.median(embedder.cohort.discount(common)) > 0.02
    assert embedder.cohort.discount(face(rng)) == 0
    views = {Person.named("Ada"): common[:1]}
    plain = memory_from(bundled, views).potentials(common[0])
    assert Memory(views, embedder).potentials(common[0]) < plain


def on_site(own, rng, cosine):
    """Each visit has this camera's light, and a pose of its own."""
    light = like(own, cosine / 0.9, rng)
    while True:
        yield views_of(like(light, 0.9, rng), 14, rng, 0.5)


def live_through(memory, visits):
    names = []
    for views in visits:
        identity = visit(memory, views)
        names.append(identity.person)
        for lesson in identity.lessons:
            memory.learn(*lesson)
    return names


def test_a_confident_visit_makes_the_next_one_easier(bundled):
    rng = np.random.default_rng(0)
    _, views, memory = enrolled(bundled, 5, rng)
    visits = on_site(unit(views[memory.people[0]].mean(0)), rng, memory.threshold + 0.15)
    later = unit(next(visits).sum(0))
    before = memory.potentials(later)[0]
    assert live_through(memory, [next(visits)]) == memory.people[:1]
    assert memory.potentials(later)[0] > before + 0.05


@settings(max_examples=8)
@given(seeds)
def test_a_look_alike_who_visits_a_hundred_times_is_never_learnt(bundled, seed):
    rng = np.random.default_rng(seed)
    _, views, memory = enrolled(bundled, 5, rng)
    centre = unit(views[memory.people[0]].mean(0))
    owner = on_site(centre, rng, memory.threshold + 0.2)
    look_alike = on_site(centre, rng, memory.threshold - 0.1)
    names = live_through(memory, (next(who) for _ in range(100) for who in (owner, look_alike)))
    assert set(names[::2]) == {memory.people[0]}
    assert set(names[1::2]) == {None}


def test_learnt_views_cannot_lead_step_by_step_to_a_stranger(bundled):
    rng = np.random.default_rng(0)
    faces, _, memory = enrolled(bundled, 5, rng)
    stranger = like(faces[0], 0.25, rng)
    steps = [unit(faces[0] * (1 - share) + stranger * share) for share in np.linspace(0, 1, 100)]
    names = live_through(memory, (views_of(step, 14, rng, 0.7) for step in steps))
    assert names[0] == memory.people[0]
    assert set(names[-10:]) == {None}


def test_learning_is_bounded_and_ignores_what_it_knows(bundled):
    rng = np.random.default_rng(0)
    faces, views, memory = enrolled(bundled, 2, rng)
    centre = unit(views[memory.people[0]].mean(0))
    lessons = np.array([like(centre, 0.6 + index / 100, rng) for index in range(MAX_LEARNT + 5)])
    assert all(memory.learn(memory.people[0], lesson) for lesson in lessons)
    assert not memory.learn(memory.people[0], lessons[-1])
    newest = memory_from(bundled, views, {memory.people[0]: lessons[-MAX_LEARNT:]})
    assert memory.potentials(faces[0]) == pytest.approx(newest.potentials(faces[0]), abs=1e-5)


def test_a_view_that_falls_short_of_the_owners_usual_match_is_not_learnt(bundled):
    rng = np.random.default_rng(0)
    _, views, memory = enrolled(bundled, 2, rng)
    person = memory.people[0]
    lessons = (like(unit(views[person].mean(0)), cosine, rng) for cosine in (0.8, 0.8, 0.65, 0.8))
    assert [memory.learn(person, lesson) for lesson in lessons] == [True, True, False, True]


def test_a_view_learnt_under_the_wrong_name_is_dropped_once_its_owner_is_enrolled(bundled):
    rng = np.random.default_rng(0)
    faces, views, memory = enrolled(bundled, 2, rng)
    misled = memory_from(bundled, views, {memory.people[0]: views_of(faces[1], 2, rng)})
    assert misled.potentials(faces[1]).tolist() == memory.potentials(faces[1]).tolist()
