import re
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from edge.demo.scene import Walk
from edge.enrol.enrolment import Enrolment
from edge.errors import EdgeError, InputError
from edge.recognize.embedder import Embedder
from edge.recognize.gallery import MAX_LEARNT, Person, StoredView
from edge.recognize.identity import Lesson
from edge.recognize.memory import Memory
from edge.recognize.remembered import keep, load_memory, load_vectors
from tests.stories import ADA, STRANGER, Story

VIEW = StoredView(b"a picture of a face" * 300, b"points", b"a template")


def test_awkward_names_stay_apart_and_whole(gallery):
    names = ["Zoë", "Zoe", "李明", "王芳", "O'Neil Jr.", "../a/b+#", "'; DROP TABLE people; --"]
    gallery.add({Person.named(name): [VIEW] for name in names}, "e")
    assert sorted(entry.person.name for entry in gallery.people()) == sorted(names)
    assert gallery.forget("Zoe\u0308").name == "Zoë"
    assert len(gallery.people()) == len(names) - 1


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), min_size=1, max_size=30))
def test_every_id_is_safe_in_a_topic(name):
    assume(name.strip())
    assert re.fullmatch("[a-z0-9][a-z0-9-]{9,40}", Person.named(name).id)


@pytest.mark.parametrize("name", ["", "  ", "two\nlines", "\x1b[2J", "x" * 101])
def test_a_name_must_be_one_printable_line(name):
    with pytest.raises(InputError, match="a name is one line"):
        Person.named(name)


def test_only_its_owner_can_read_it(gallery):
    gallery.add({Person.named("Ada"): [VIEW]}, "e")
    assert stat.S_IMODE(gallery.path.stat().st_mode) == 0o600
    assert stat.S_IMODE(gallery.path.parent.stat().st_mode) == 0o700


def test_reading_creates_nothing(gallery):
    assert (gallery.people(), gallery.views("e")) == ([], {})
    assert not gallery.path.parent.exists()


def test_forgetting_leaves_no_trace_in_the_state_folder(gallery):
    gallery.add({Person.named("Adelheid"): [VIEW] * 3}, "e")
    before = gallery.revision()
    gallery.forget("Adelheid")
    left = b"".join(path.read_bytes() for path in gallery.path.parent.iterdir()).lower()
    assert not any(trace in left for trace in (b"adelheid", b"a picture", b"a template"))
    gallery.add({Person.named("Grace"): [VIEW] * 3}, "e")
    assert gallery.revision() != before


def test_a_failed_addition_adds_nobody(gallery):
    broken = VIEW._replace(png=None)
    with pytest.raises(EdgeError):
        gallery.add({Person.named("Ada"): [VIEW], Person.named("Grace"): [broken]}, "e")
    assert gallery.people() == []


@pytest.mark.parametrize("fault", ["newer", "foreign", "garbage"])
def test_a_file_that_it_cannot_read_is_left_alone(ada, fault):
    with closing(sqlite3.connect(ada.path)) as db:
        db.execute(f"PRAGMA {'user_version' if fault == 'newer' else 'application_id'} = 4")
    if fault == "garbage":
        ada.path.write_bytes(b"not a database" * 100)
    before = ada.path.read_bytes()
    with pytest.raises(EdgeError, match="upgrade" if fault == "newer" else "gallery"):
        ada.add({Person.named("Grace"): [VIEW]}, "e")
    assert ada.path.read_bytes() == before


def test_a_gallery_of_format_1_names_its_people_with_either_pack(gallery, pack):
    gallery.path.parent.mkdir()
    shutil.copy(Path(__file__).with_name("gallery-format-1.sqlite3"), gallery.path)
    embedder = Embedder(pack)
    memory = Memory(load_vectors(gallery, embedder, cache=True), embedder)
    story = Story(pack, memory).play([Walk(ADA, 0, 1, 0.3 + 0.5j, 0.5 + 0.5j)], 1)
    assert story.told[-1] == ("identified", "Zoë")
    assert all(view.vectors for views in gallery.views(embedder.key).values() for view in views)


def test_reading_leaves_format_1_as_it_is_and_writing_upgrades_it_whole(gallery):
    gallery.path.parent.mkdir()
    shutil.copy(Path(__file__).with_name("gallery-format-1.sqlite3"), gallery.path)
    data, people, views = gallery.path.read_bytes(), gallery.people(), gallery.views("e")
    assert gallery.learnt("e") == {}
    assert gallery.path.read_bytes() == data
    gallery.learn(people[0].person, b"a lesson", "e")
    assert gallery.people() == [people[0]._replace(learnt=1), *people[1:]]
    assert gallery.views("e") == views


def test_format_2_opens_whole_before_and_after_its_upgrade(gallery, bundled):
    gallery.path.parent.mkdir()
    shutil.copy(Path(__file__).with_name("gallery-format-2.sqlite3"), gallery.path)
    data, people, views = gallery.path.read_bytes(), gallery.people(), gallery.views("e")
    assert [(each.person.name, each.views, each.learnt) for each in people] == [("Zoë", 1, 1)]
    assert (gallery.cautions(), gallery.path.read_bytes()) == ({}, data)
    gallery.rename(people[0].person, "Zoë")
    assert gallery.path.read_bytes() != data
    assert (gallery.people(), gallery.views("e")) == (people, views)
    memory = load_memory(gallery, Embedder(bundled), cache=False, learning=True)
    story = Story(bundled, memory).play([Walk(ADA, 0, 1, 0.3 + 0.5j, 0.5 + 0.5j)], 1)
    assert story.told[-1] == ("identified", "Zoë")


def test_a_new_name_keeps_the_id_and_frees_the_old_name(ada, bundled):
    before = ada.find("Ada")
    assert ada.rename(before, "Countess").id == before.id
    Enrolment(ada, bundled).enrol(
        {Person.named("Ada"): [STRANGER], Person.named("Countess"): [ADA]}
    )
    assert [(each.person.name, each.views) for each in ada.people()] == [
        ("Ada", 1),
        ("Countess", 1),
    ]
    assert ada.find("Ada").id != before.id
    with pytest.raises(EdgeError, match="somebody else"):
        ada.rename(before, "Ada")


def test_a_wrong_name_makes_the_memory_stricter_about_that_person_alone(ada, bundled):
    embedder = Embedder(bundled)
    Enrolment(ada, bundled).enrol({Person.named("Grace"): [STRANGER]})
    probe = load_vectors(ada, embedder, cache=False)[Person.named("Ada")][0, 1]
    before = load_memory(ada, embedder, cache=False, learning=True).potentials(probe)
    ada.mistrust(ada.find("Ada"))
    after = load_memory(ada, embedder, cache=False, learning=True).potentials(probe)
    assert (before - after).tolist() == pytest.approx([0.05, 0], abs=1e-6)


def test_learnt_views_are_bounded_and_kept_apart_from_the_enrolled(gallery):
    ada, grace = Person.named("Ada"), Person.named("Grace")
    gallery.add({ada: [VIEW], grace: [VIEW]}, "e")
    views, revision = gallery.views("e"), gallery.revision()
    lessons = [b"lesson %d" % index for index in range(MAX_LEARNT + 3)]
    for lesson in lessons:
        gallery.learn(ada, lesson, "e")
    gallery.learn(grace, b"hers", "e")
    gallery.learn(Person.named("Nobody"), b"lost", "e")
    assert gallery.learnt("e") == {ada: lessons[3:], grace: [b"hers"]}
    assert (gallery.learnt("another"), gallery.revision()) == ({}, revision)
    assert gallery.unlearn(ada) == MAX_LEARNT
    assert (gallery.learnt("e"), gallery.views("e")) == ({grace: [b"hers"]}, views)
    assert gallery.revision() != revision
    gallery.forget("Grace")
    assert not any(trace in gallery.path.read_bytes() for trace in (b"hers", b"lesson"))


def test_forgetting_is_exact(gallery, ada, bundled):
    embedder = Embedder(bundled)
    probe = load_vectors(gallery, embedder, cache=False)[Person.named("Ada")][0, 1]

    def potentials():
        return load_memory(gallery, embedder, cache=False, learning=True).potentials(probe).tolist()

    before = potentials()
    Enrolment(gallery, bundled).enrol({Person.named("Grace"): [STRANGER]})
    keep(Lesson(Person.named("Ada"), probe), gallery, embedder)
    gallery.forget("Grace")
    assert potentials() != before
    gallery.unlearn()
    assert potentials() == before
