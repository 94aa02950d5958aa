"""The Hungarian method, in its shortest-augmenting-path form."""

import numpy as np
from numba import njit

from edge.arrays import Array


def assign(costs: Array, limit: float) -> list[tuple[int, int]]:
    """The pairs of row and column that save most, where a pair saves `limit` less its cost."""
    if not costs.size:
        return []
    turned = len(costs) > costs.shape[1]
    rows = _owners(np.ascontiguousarray(np.minimum(costs.T if turned else costs, limit), "f8"))
    pairs = [(c, r) if turned else (r, c) for c, r in enumerate(rows.tolist()) if r >= 0]
    return [pair for pair in pairs if costs[pair] < limit]


@njit("i8[::1](f8[:, ::1])", cache=True)
def _owners(costs: Array) -> Array:
    """Each column's row, or -1, at the least total cost. There are no more rows than columns."""
    rows, columns = costs.shape
    row_prices, prices = np.zeros(rows), np.zeros(columns + 1)
    owners, before = np.full(columns + 1, -1), np.zeros(columns + 1, np.int64)
    for newcomer in range(rows):
        column, owners[columns] = columns, newcomer  # it waits in a spare column
        slack, reached = np.full(columns + 1, np.inf), np.zeros(columns + 1, np.bool_)
        while owners[column] >= 0:
            reached[column] = True
            row, nearest = owners[column], columns
            for other in range(columns):
                if not reached[other]:
                    reduced = costs[row, other] - row_prices[row] - prices[other]
                    if reduced < slack[other]:
                        slack[other], before[other] = reduced, column
                    if slack[other] < slack[nearest]:
                        nearest = other
            step = slack[nearest]
            for other in range(columns + 1):
                if reached[other]:
                    row_prices[owners[other]] += step
                    prices[other] -= step
                else:
                    slack[other] -= step
            column = nearest
        while column != columns:
            owners[column] = owners[before[column]]
            column = before[column]
    return owners[:columns]
