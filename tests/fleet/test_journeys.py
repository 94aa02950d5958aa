import numpy as np
import pytest

from edge.fleet.journeys import Journeys
from edge.fleet.membership import Key
from edge.fleet.routes import LONGEST_S, parse_routes
from edge.fleet.seal import Newer, Seal
from edge.pipeline import Likeness
from edge.recognize.embedder import unit

RED, BLUE, GREEN = np.eye(3, dtype="f4")


def walk(visits, duration_s=40, routes=None):
    """Each visit is a node, from and to when, clothes, and perhaps a name."""
    nodes = {name: Journeys(name, ("f", "b"), 0.4) for name in "abc"}
    for name, texts in (routes or {}).items():
        nodes[name].routes = parse_routes(texts)
    passages = {}
    for now_s in np.arange(0, duration_s, 0.25):
        for track, (node, start_s, stop_s, _, *person) in enumerate(visits):
            if now_s == start_s:
                nodes[node].begin(track, now_s)
                nodes[node].name(track, *person or [None])
            elif now_s == stop_s:
                passages[track] = nodes[node].end(track, 0, now_s)
        for node in nodes.values():
            list(node.step(lambda track: Likeness(None, visits[track][3]), now_s))
        for node in nodes.values():
            for told in node.take_outgoing():
                for other in set(nodes.values()) - {node}:
                    other.hear(told, now_s)
    journeys = [passages[track].journey for track in range(len(visits))]
    return [journeys.index(journey) for journey in journeys], nodes, journeys


def test_a_journey_passes_three_cameras_and_a_newcomer_has_their_own():
    visits = [
        ("a", 0, 4, RED),
        ("a", 1, 5, BLUE),
        ("b", 8, 12, BLUE),
        ("b", 9, 13, RED),
        ("b", 9, 14, GREEN),
        ("c", 20, 25, RED),
    ]
    assert walk(visits)[0] == [0, 1, 1, 0, 4, 0]


@pytest.mark.parametrize("lag_s", [0, 0.25, 1, 1.25, 3])
def test_two_cameras_that_see_one_person_agree(lag_s):
    for _ in range(6):  # ids are random, and break the tie
        assert walk([("a", 1, 9, RED), ("b", 1 + lag_s, 9, RED)], 10)[0] == [0, 0]


def test_lookalikes_and_implausible_walks_are_not_linked():
    twins = [("a", 0, 4, RED), ("a", 0, 4, unit(RED + 0.1 * BLUE)), ("b", 8, 12, RED)]
    assert walk(twins)[0] == [0, 1, 2]
    for route, linked in (
        ("a=2-10", [0, 0]),
        ("a=10-30", [0, 1]),
        ("a=0-1", [0, 1]),
        ("c", [0, 1]),
    ):
        assert walk([("a", 0, 4, RED), ("b", 8, 12, RED)], routes={"b": [route]})[0] == linked


def test_names_outweigh_clothes_and_reach_back_along_the_journey():
    assert walk([("a", 0, 4, RED, "ada"), ("b", 8, 12, RED, "bo"), ("c", 8, 12, BLUE, "ada")])[
        0
    ] == [0, 1, 0]
    _, nodes, journeys = walk([("a", 0, 4, RED), ("b", 8, 12, RED, "ada")])
    assert (nodes["a"].inferred(journeys[0]), nodes["a"].take_renamed()) == ("ada", {journeys[0]})


def test_descriptions_expire():
    _, nodes, _ = walk([("a", 0, 4, RED)], LONGEST_S + 5)
    assert [node._heard for node in nodes.values()] == [{}] * 3


def test_a_message_opens_only_whole_on_its_topic_and_with_its_key():
    seal, other = Seal(Key(1, bytes(32))), Seal(Key(1, b"x" * 32))
    payload = seal.close("here", "Ada")
    assert (seal.open("here", payload, str), b"Ada" in payload) == ("Ada", False)
    for topic, data in (
        ("there", payload),
        ("here", payload[:-1]),
        ("here", b"x"),
        ("here", other.close("here", "Ada")),
    ):
        assert seal.open(topic, data, str) is None
    with pytest.raises(Newer):
        seal.open("here", seal.close("here", {"new": "form"}, version=2), str)
    assert seal.dropped == {"bad": 4, "newer": 1}
