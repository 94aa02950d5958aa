from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from edge.track.assignment import assign

SIDES = st.tuples(st.integers(0, 5), st.integers(0, 5))
COSTS = arrays(float, SIDES, elements=st.floats(-5, 15) | st.just(np.inf))


@given(COSTS)
def test_no_other_pairing_saves_more(costs):
    pairs = assign(costs, 10)
    assert len({row for row, _ in pairs}) == len({column for _, column in pairs}) == len(pairs)
    savings = np.maximum(10 - (costs if len(costs) <= costs.shape[1] else costs.T), 0)
    rows, columns = savings.shape
    best = max(savings[range(rows), each].sum() for each in permutations(range(columns), rows))
    assert sum(10 - costs[pair] for pair in pairs) == pytest.approx(best)


def test_the_closest_pair_gives_way_when_that_serves_both_rows():
    assert sorted(assign(np.array([[1.0, 2.0], [2.0, 9.0]]), 10)) == [(0, 1), (1, 0)]
