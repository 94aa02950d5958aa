import cmath

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.geometry import Box, Warp, fitted
from edge.recognize.chips import TEMPLATE

steps = st.builds(cmath.rect, st.floats(0.3, 6), st.floats(-3, 3))
boxes = st.builds(Box, *[st.floats(-50, 50)] * 2, *[st.floats(1, 80)] * 2)


@given(boxes, boxes)
def test_overlap_is_symmetric_and_bounded(a, b):
    assert a.iou(b) == pytest.approx(b.iou(a))
    assert 0 <= a.iou(b) <= a.cover(b) + 1e-9 <= 1 + 1e-6


@given(steps, st.complex_numbers(max_magnitude=500))
def test_fitting_recovers_a_warp(step, origin):
    found = Warp.fit(TEMPLATE, Warp(step, origin).outward(TEMPLATE))
    assert found == pytest.approx((step, origin), abs=1e-6)
    assert found.inverse.outward(found.outward(TEMPLATE)) == pytest.approx(TEMPLATE, abs=1e-6)


@given(steps)
def test_a_cut_shows_each_point_where_the_warp_says(step):
    spot = 203.3 + 148.6j
    y, x = np.mgrid[:300, :400] + 0.5
    image = (255 * np.exp(-((abs(x + 1j * y - spot) / (3 * abs(step))) ** 2))).astype("u1")
    warp = Warp.centred(spot + 2 * step, step, 32)
    cut = warp.cut(image, 32)
    y, x = np.mgrid[:32, :32] + 0.5
    assert abs(np.average(x + 1j * y, weights=cut) - warp.inward(spot)) < 0.1


@given(st.integers(16, 8000), st.integers(16, 8000))
def test_a_frame_is_fitted_without_stretching_or_enlarging(width, height):
    w, h = fitted(width, height, (320, 240))
    assert w <= min(width, 320)
    assert h <= min(height, 240)
    assert abs(w * height - h * width) <= max(width, height)
