from unittest.mock import patch

import pytest

from edge.demo import scene
from edge.detect.people import PersonDetector
from edge.detect.understudy import Understudy
from tests.stories import GREEN, RED, frame_of

WALKS = [
    scene.Walk(None, 0, 2, place, place + 0.05, (3, 3), outfit=outfit)
    for place, outfit in ((0.15 + 0.2j, RED), (0.8 + 0.5j, GREEN))
]


@pytest.mark.parametrize(("blind", "led"), [(False, 5), (True, 20)])
def test_the_lead_rests_only_while_the_understudy_sees_the_same_people(bundled, blind, led):
    lead, second = PersonDetector(bundled), PersonDetector(bundled)
    understudy, expected = Understudy(lead, second), []
    with (
        patch.object(lead, "scan", wraps=lead.scan) as leading,
        patch.object(second, "scan", wraps=(lambda image: []) if blind else second.scan) as trying,
    ):
        for index, image in enumerate(scene.pictures(WALKS, 2, (320, 240), 10)):
            figures = understudy.scan(frame_of(image, index, 9.9), expected)
            expected = [box for box, score in figures if score >= lead.scores.start]
            assert len(expected) == len(WALKS)
    assert (leading.call_count, trying.call_count) == (led, 1 if blind else 20 - led)
