"""The promised figures, through the command, with default settings."""

from collections import Counter

import pytest

from tools.evaluation.clips import FACE_CLIPS, score_boxes
from tools.evaluation.contenders import EdgeId, run
from tools.evaluation.reels import REEL_FPS, REELS, score_reel

MIN_NAMED_SHARE = {"bundled": 0.73, "pretrained": 0.85}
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


def test_cars_have_no_faces(shared, edgeid):
    outcome = run(edgeid, shared / "data/clips/cars-no-people.mp4")
    assert (outcome.events, outcome.rows) == ([], [])
