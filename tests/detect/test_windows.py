"""Where little moves, the detectors see only that part of the picture."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edge.demo.scene import Walk
from edge.detect.heads import Heads
from edge.detect.masks import Masks
from edge.detect.motion import MotionGate
from edge.geometry import Box
from tests.stories import ADA, GREEN, RED, Story, spy

SIZE, FAR = (320, 240), (2.5, 2.5)
boxes = st.builds(Box, st.integers(0, 260), st.integers(0, 180), *[st.integers(12, 60)] * 2)


@given(boxes, st.lists(boxes, max_size=1))
def test_a_window_is_in_the_picture_and_holds_the_tracks_and_the_change(moved, tracked):
    gate, grey = MotionGate(Masks([], SIZE), 1), np.zeros(SIZE[::-1], "u1")
    gate.settle(grey)
    moved.part_of(grey)[:] = 255
    assert gate.unexplained(grey, [])
    window = gate.window(tracked)
    assert window or tracked
    if window:
        assert window.part_of(grey).shape == (120, 160)
        assert all(window.cover(box) == 1 for box in (moved, *tracked))


def test_a_lone_walker_keeps_one_track_and_is_counted_from_windows(pack):
    walk = Walk(None, 0, 6, 0.1 + 0.4j, 0.9 + 0.4j, FAR, outfit=RED)
    story = Story(pack, lines=("door=0.5,0,0.5,1",))
    with spy(Heads, "detect") as detect:
        story.play([walk], 6, size=SIZE)
    whole = [call.args[1].shape[:2] == (240, 320) for call in detect.call_args_list]
    assert np.mean(whole) < 0.25
    assert story.told == [("appeared", None), ("crossed", None)]


def test_newcomers_far_from_the_window_are_found_at_once(pack):
    walks = [
        Walk(None, 0, 5, 0.1 + 0.1j, 0.3 + 0.1j, FAR, outfit=RED),
        Walk(None, 1.4, 2.4, 0.9 + 0.6j, 0.8 + 0.6j, FAR, outfit=GREEN),
        Walk(ADA, 4, 5, 0.8 + 0.8j, 0.7 + 0.8j),
    ]
    story, found_s = Story(pack).play(walks, 5, size=SIZE), {}
    for frame, result in zip(story.frames, story.results, strict=True):
        for sighting in result.sightings:
            found_s.setdefault(sighting.track, frame.time_s)
    assert len(found_s) == len(walks)
    assert all(at - walk.start_s < 0.4 for at, walk in zip(found_s.values(), walks, strict=True))
