import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.config import Config
from edge.framing.framer import Framer
from edge.framing.modes import Mode
from edge.geometry import Box
from edge.sightings import Sighting

SIZE, FPS, WIDE = (320, 240), 30, Box(0, 0, 320, 240)
STAGE = ("stage=0,0.5,1,0.5,1,1,0,1",)


def person(track, at, name=None, size=24, turned=False, body=True, **more):
    face = Box.around(at, 0.8 * size, size)
    trunk = Box(at.real - 1.4 * size, face.y - 0.2 * size, 2.8 * size, 6 * size)
    return Sighting(track, None if turned else face, trunk if body else None, name, False, **more)


def film(scene, duration_s, fps=FPS, **settings):
    framer = Framer(Config(**settings))
    times = np.arange(round(duration_s * fps)) / fps
    return [framer.step(SimpleNamespace(time_s=t, full_size=SIZE), scene(t)) for t in times]


def test_a_tapped_track_is_followed_and_once_it_is_lost_the_group_is_framed_again():
    def scene(t):
        return [person(1, 80 + 90j)] * int(t < 4) + [person(2, 260 + 90j)]

    windows = film(scene, 12, framing="track:1")
    assert (holds(windows[4 * FPS], 260 + 90j), holds(windows[-1], 80 + 90j)) == (False, False)


def holds(window, at):
    return window.x < at.real < window.x + window.w and window.y < at.imag < window.y + window.h


@pytest.mark.parametrize("size", [20, 50])
def test_a_subject_who_sways_under_a_noisy_box_moves_the_window_by_nothing(size):
    rng = np.random.default_rng(0)

    def sway(t):
        at = 150 + 90j + size * (0.25 * math.sin(2 * t) + 0.05j * math.sin(3 * t))
        return [
            person(1, at + complex(*rng.normal(0, 0.02 * size, 2)), size=size * rng.normal(1, 0.02))
        ]

    windows = film(sway, 40)
    assert len(set(windows[5 * FPS :])) == 1
    assert windows[-1].w < 220


def test_the_head_is_above_the_middle_and_a_walker_gets_room_ahead():
    still = film(lambda t: [person(1, 160 + 100j)], 6)[-1]
    assert 0.25 < (100 - still.y) / still.h < 0.45
    for way in (1, -1):
        window = film(
            lambda t, way=way: [person(1, 160 + 100j + way * max(t - 4, 0) * 35 - way * 100)], 7.5
        )[-1]
        assert way * (window.centre.real - (160 + way * 22.5)) > 0


def test_a_turned_back_stays_framed_without_a_move():
    windows = film(lambda t: [person(1, 100 + 80j, turned=t > 6)], 20)
    assert len(set(windows[5 * FPS :])) == 1


def test_a_lost_subject_is_held_for_three_seconds_and_then_it_eases_wide():
    windows = film(lambda t: [person(1, 100 + 80j)] * int(t < 6), 16)
    assert windows[6 * FPS] == windows[9 * FPS - 2] != WIDE
    assert windows[9 * FPS + 5].w - windows[6 * FPS].w < 8
    assert windows[-1] == WIDE


def test_a_group_is_framed_whole_and_a_poster_not_at_all():
    poster = person(3, 300 + 200j, reason="has not moved")
    window = film(lambda t: [person(1, 60 + 60j), person(2, 190 + 70j), poster], 6)[-1]
    assert [holds(window, at) for at in (50 + 60j, 200 + 70j, 300 + 200j)] == [True, True, False]


@pytest.mark.parametrize("mode", ["follow:Ada", "zone:stage", "largest"])
def test_a_passer_by_is_ignored_while_it_is_locked(mode):
    def lecture(t):
        passer = person(2, 400 - 300 * (t - 6) + 90j, size=40, zones=("stage",))
        return [person(1, 80 + 80j, "Ada", zones=("stage",)), *[passer] * int(6 < t < 7.4)]

    assert len(set(film(lecture, 12, framing=mode, zones=STAGE)[5 * FPS :])) == 1


def test_a_zone_prefers_the_lecturer_to_a_face_on_a_slide():
    def lecture(t):
        slide = person(1, 260 + 150j, size=50, body=False, zones=("stage",))
        return [slide, *[person(2, 50 + 130j, size=10, turned=True, zones=("stage",))] * int(t > 1)]

    window = film(lecture, 8, framing="zone:stage", zones=STAGE)[-1]
    assert (holds(window, 50 + 130j), holds(window, 260 + 150j)) == (True, False)


def test_following_a_name_finds_her_again_on_a_new_track():
    def visits(t):
        return (
            [person(1, 60 + 80j, "Ada")]
            if t < 4
            else [person(2, 60 + 80j), person(3, 270 + 80j, "Ada")]
        )

    window = film(visits, 10, framing="follow:Ada")[-1]
    assert (holds(window, 60 + 80j), holds(window, 270 + 80j)) == (False, True)


PLACES = st.builds(complex, st.floats(-10, 330), st.floats(-10, 250))


@settings(max_examples=25)
@given(
    st.lists(st.tuples(PLACES, st.floats(5, 150)), min_size=4, max_size=4),
    st.sampled_from([None, "256x144", "120x200"]),
)
def test_wherever_people_jump_the_window_is_smooth_in_shape_and_in_the_picture(stops, framed):
    windows = np.array(
        film(lambda t: [person(1, stops[int(t)][0], size=stops[int(t)][1])], 4, framed_size=framed)
    )
    width, height = Config(framed_size=framed).framed_px or SIZE
    assert windows[:, 2] / windows[:, 3] == pytest.approx(width / height)
    assert (windows[:, :2] >= 0).all()
    assert (windows[:, :2] + windows[:, 2:] <= np.add(SIZE, 1e-6)).all()
    assert (windows[:, 2] >= width / 2 - 1).all()
    assert abs(np.diff(windows, 2, axis=0)).max() <= 2


def test_off_is_the_whole_picture():
    assert set(film(lambda t: [person(1, 100 + 80j)], 2, framing="off")) == {WIDE}


@pytest.mark.parametrize("text", ["", "zoom", "follow", "follow:", "group:all", "zone:nowhere"])
def test_a_bad_mode_is_refused(text):
    with pytest.raises(ValueError, match=r"framing: (expected group|no zone)"):
        Mode.parse(text, ["stage"])
