import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from edge.detect import compiled, votes
from edge.detect.faces import FaceDetector
from edge.detect.heads import grid_cells
from edge.errors import InputError
from edge.geometry import ious

CELLS = grid_cells(32, 48, (8, 16))


@given(st.integers(0, 999), st.floats(0.05, 1), st.sampled_from([0, 10]))
def test_the_kernel_votes_as_python_does_and_only_strong_cells_win(seed, least, coordinates):
    rng = np.random.default_rng(seed)
    scores = rng.random(len(CELLS), "f4")
    boxes, points = (rng.normal(0.5, 0.5, (len(CELLS), n)).astype("f4") for n in (4, coordinates))
    found = compiled.elect(scores, boxes, points, CELLS, least, 0.3)
    assert found == pytest.approx(votes.elect(scores, boxes, points, CELLS, least, 0.3), abs=1e-5)
    assert found[:, -1].tolist() == sorted(found[:, -1], reverse=True)
    assert (found[:, -1] > least).all()
    assert found[:1, -1].tolist() == [best for best in [float(scores.max())] if best > least]


def test_neighbours_that_see_one_thing_give_one_box_between_theirs():
    scores, boxes = np.zeros(len(CELLS), "f4"), np.full((len(CELLS), 4), np.log(4), "f4")
    scores[[0, 1, 23]], boxes[:, :2] = (0.9, 0.85, 0.6), 0
    found = votes.elect(scores, boxes, boxes[:, :0], CELLS, 0.5, 0.3)
    assert found[:, -1] == pytest.approx([0.9, 0.6])
    assert -16 < found[0, 0] < -12
    assert ious(found[1:, :4], np.array([[24, 8, 32, 32]])) == pytest.approx(1)


def test_a_card_that_does_not_fit_its_model_is_refused(bundled):
    pack = dataclasses.replace(bundled, detector=replace(bundled.detector, strides=(16,)))
    with pytest.raises(InputError, match="do not fit its card"):
        FaceDetector(pack, compiled.elect).scan(np.zeros((64, 64, 3), "u1"), 0.5)
