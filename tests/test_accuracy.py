"""The promised figures, through the command, with default settings."""

from collections import Counter

import numpy as np
import pytest

from tools.evaluation import crossings
from tools.evaluation.clips import FACE_CLIPS, score_boxes
from tools.evaluation.contenders import EdgeId, run
from tools.evaluation.crowds import CROWD_CLIPS, count_crossings, score_crowd, true_crossings
from tools.evaluation.framing import score_framing
from tools.evaluation.objects import auc, clips_in, track
from tools.evaluation.reels import REEL_FPS, REELS, score_reel

MIN_NAMED_SHARE = {"bundled": 0.73, "pretrained": 0.85}
MIN_IDF1, MAX_SWITCHES = 0.62, 88
MAX_MISCOUNT = {"bundled": 0.08, "pretrained": 0.04}
MAX_NAMING_S = 0.7
BASELINE_BOXED, BASELINE_FALSE_BOXES = 3967, 22


@pytest.fixture
def edgeid(shared, pack, tmp_path, request):
    return EdgeId(request.node.callspec.params["pack"], pack.folder, tmp_path)


def test_naming_on_the_identity_reels(shared, edgeid):
    reels = [score_reel(shared, edgeid, reel) for reel in REELS]
    assert all(reel["strangers_named"] <= 0.05 * reel["strangers"] for reel in reels)
    total = sum(reels, Counter())
    assert total["frames_to_name"] / total["named"] / REEL_FPS <= MAX_NAMING_S
    assert total["named"] >= MIN_NAMED_SHARE[edgeid.name] * total["known"]
    assert total["misnamed"] <= 0.01 * total["known"]
    assert total["strangers_named"] <= 0.01 * total["strangers"]
    visits = total["known"] + total["strangers"]
    assert total["appeared"] == total["left"] == pytest.approx(visits, rel=0.05)


def test_faces_are_boxed_as_often_as_by_the_baseline(shared, edgeid):
    total = sum((score_boxes(shared, edgeid, clip) for clip in FACE_CLIPS), Counter())
    assert total["boxed"] >= BASELINE_BOXED
    assert total["false"] <= BASELINE_FALSE_BOXES


def test_faces_that_cross_keep_their_tracks_and_names(shared, pack, monkeypatch):
    monkeypatch.setattr(crossings, "CUES", {"All": {}})
    tallies = crossings.crossings(pack, shared / "data/identity/photos/enroll")
    total = sum(tallies.values(), Counter())
    assert total["swapped"] <= 0.02 * len(tallies) * crossings.GROUPS
    assert total["misnamed"] == 0


def test_cars_have_no_faces_and_no_bodies(shared, edgeid):
    for bodies in (False, True):
        outcome = run(edgeid, shared / "data/clips/cars-no-people.mp4", bodies=bodies)
        assert (outcome.events, outcome.rows) == ([], [])


def test_each_visitor_to_the_room_makes_one_visit(shared, edgeid):
    events = run(edgeid, shared / "data/clips/room-visitors.mp4").events
    assert [event["type"] for event in events if event["type"] != "unknown"] == [
        "appeared",
        "left",
    ] * 6


@pytest.mark.parametrize("given", [True, False])
def test_tracking_in_crowds(shared, edgeid, given):
    pytest.importorskip("trackeval", reason="TrackEval is not installed; .ci/run installs it")
    scores = [score_crowd(shared, edgeid, clip, given=given) for clip in CROWD_CLIPS]
    assert sum(each.idf1 for each in scores) / len(scores) >= MIN_IDF1
    assert sum(each.switches for each in scores) <= MAX_SWITCHES


def test_crossings_are_counted_as_the_labelled_paths_have_them(shared, edgeid):
    counted, labelled = count_crossings(shared, edgeid), true_crossings(shared)
    assert counted.total() == pytest.approx(labelled.total(), rel=MAX_MISCOUNT[edgeid.name])


def test_framing_keeps_the_face_inside_a_smooth_close_window(shared, edgeid):
    shots = score_framing(shared, edgeid)
    assert shots.inside.mean() >= 0.98
    assert np.median(shots.zoom) >= 1.3
    assert shots.acceleration.max() <= 2


def test_any_object_is_tracked_from_its_first_box(shared):
    scores = [auc(track(video, truth)[0], truth) for video, truth in clips_in(shared).items()]
    assert np.mean(scores) >= 0.73
    assert min(scores) >= 0.4
