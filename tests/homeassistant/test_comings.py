from types import SimpleNamespace

from edge.config import Config
from edge.homeassistant.comings import Comings


def notices(story, duration_s=100):
    """`story` holds, by second, an event's type, its track, and perhaps a name and a reason."""
    comings, told = Comings(), []
    for second in range(duration_s):
        events = []
        if second in story:
            kind, track, name, reason = (*story[second], None, None)[:4]
            fields = {"type": kind, "track": track, "name": name, "person": name, "reason": reason}
            events.append(SimpleNamespace(**fields, confidence=None, time=second))
        told += [
            (second, n["event_type"], n["name"]) for n in comings.step(events, 0, second, Config())
        ]
    return told


def test_a_visit_with_short_absences_is_one_arrival_and_one_departure():
    story = {
        1: ("identified", 1, "ada"),
        5: ("left", 1, "ada"),
        20: ("identified", 2, "ada"),
        25: ("left", 2, "ada"),
    }
    assert notices(story) == [(1, "arrived", "ada"), (55, "departed", "ada")]


def test_a_stranger_is_told_of_after_the_grace_even_if_gone_but_not_if_named_in_it():
    assert notices({1: ("unknown", 1), 2: ("left", 1)}) == [(6, "stranger", None)]
    assert notices({1: ("unknown", 1), 4: ("identified", 1, "ada")}) == [(4, "arrived", "ada")]


def test_somebody_forgotten_is_not_named_again_as_departing():
    assert notices({1: ("identified", 1, "ada"), 3: ("retracted", 1, "ada", "forgotten")}) == [
        (1, "arrived", "ada")
    ]
