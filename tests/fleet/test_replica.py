"""Galleries that are edited apart, and hear of each other late, twice or out of order."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given
from hypothesis import strategies as st

from edge.errors import InputError
from edge.fleet.replica import Replica
from edge.recognize.gallery import Gallery, Person, StoredView

NODES, NAMES = st.integers(0, 2), st.sampled_from(["Ada", "Bo", "Cy"])
STEPS = st.one_of(
    st.tuples(st.just("enrol"), NODES, NAMES, st.integers(0, 3)),
    st.tuples(st.just("rename"), NODES, NAMES, NAMES),
    st.tuples(st.sampled_from(["forget", "delete", "tell"]), NODES, NAMES, st.none()),
    st.tuples(st.just("hear"), NODES, NAMES, st.integers(0, 50)),
)


def said(replica):
    records = list(replica.records().values())
    return records, [p for record in records for p in replica.pictures(record, record.views)]


def contents(replica):
    gallery = replica.gallery
    return {p: sorted(view.png for view in gallery.pictures(p)) for p, *_ in gallery.people()}


def play(replicas, steps, messages):
    for kind, node, name, extra in steps:
        gallery = replicas[node].gallery
        with suppress(InputError):
            if kind == "enrol":
                gallery.add({Person.named(name): [StoredView(b"%d" % extra, b"", None)]}, "")
            elif kind == "rename":
                gallery.rename(gallery.find(name), extra)
            elif kind == "forget":
                gallery.forget(name)
            elif kind == "delete":
                for view in gallery.pictures(person := gallery.find(name))[:1]:
                    gallery.delete_view(person, view.id)
            elif kind == "tell":
                messages.append(said(replicas[node]))
            elif messages:
                replicas[node].merge(*messages[extra % len(messages)])


def heal(replicas):
    for teller in (*replicas, *replicas):
        message = said(teller)
        for replica in replicas:
            replica.merge(*message)


def three(folder):
    return [Replica(Gallery(Path(folder, name))) for name in "abc"]


@given(st.lists(STEPS, max_size=25))
def test_any_order_of_edits_converges_and_no_replay_brings_anybody_back(steps):
    with TemporaryDirectory(dir="/dev/shm" if Path("/dev/shm").is_dir() else None) as folder:
        replicas, messages = three(folder), []
        play(replicas, steps, messages)
        heal(replicas)
        assert contents(replicas[0]) == contents(replicas[1]) == contents(replicas[2])
        messages.append(said(replicas[1]))
        for person in contents(replicas[0]):
            replicas[0].gallery.forget(person.name)
        for message in messages:
            replicas[0].merge(*message)
        heal(replicas)
        assert [contents(replica) for replica in replicas] == [{}] * 3


def test_concurrent_enrolments_add_up_and_a_clash_of_names_loses_nobody(tmp_path):
    replicas = three(tmp_path)
    play(
        replicas,
        [
            ("enrol", 0, "Ada", 0),
            ("enrol", 1, "Ada", 1),
            ("enrol", 2, "Bo", 2),
            ("rename", 2, "Bo", "Ada"),
        ],
        [],
    )
    heal(replicas)
    assert {p.name[:5]: views for p, views in contents(replicas[1]).items()} == {
        "Ada": [b"0", b"1"],
        "Ada (": [b"2"],
    }


def test_forgetting_beats_a_concurrent_edit_and_enrolling_again_starts_afresh(tmp_path):
    replicas = three(tmp_path)
    play(replicas, [("enrol", 0, "Ada", 0)], [])
    heal(replicas)
    play(
        replicas,
        [("forget", 0, "Ada", None), ("enrol", 1, "Ada", 1), ("rename", 2, "Ada", "Bo")],
        [],
    )
    heal(replicas)
    assert contents(replicas[1]) == {}
    assert b"ada" not in replicas[1].gallery.path.read_bytes().lower()
    play(replicas, [("enrol", 2, "Ada", 3)], [])
    heal(replicas)
    assert contents(replicas[0]) == {Person.named("Ada"): [b"3"]}
