"""A constant-velocity Kalman filter whose axes are independent, so that each is a 2x2 problem.

A state has one row an axis, with the columns below.
"""

import math

import numpy as np
from numba import njit

from edge.arrays import Array

VALUE, RATE, VALUE_VAR, SHARED_VAR, RATE_VAR = range(5)


def start(values: Array, value_sd: Array, rate_sd: Array) -> Array:
    state = np.zeros((len(values), 5))
    state[:, VALUE], state[:, VALUE_VAR], state[:, RATE_VAR] = values, value_sd**2, rate_sd**2
    return state


@njit("void(f8[:, ::1], i8, f8, f8, f8)", cache=True)
def predict(state: Array, axis: int, dt_s: float, agitation: float, memory_s: float) -> None:
    """`agitation` is the standard deviation that the rate gains in a second. Unseen, the rate
    fades over `memory_s`."""
    row = state[axis]
    kept = math.exp(-dt_s / memory_s)
    reach = memory_s * (1 - kept)
    noise = agitation * agitation * reach
    row[VALUE] += reach * row[RATE]
    row[RATE] *= kept
    row[VALUE_VAR] += reach * (2 * row[SHARED_VAR] + reach * (row[RATE_VAR] + noise / 3))
    row[SHARED_VAR] = kept * (row[SHARED_VAR] + reach * (row[RATE_VAR] + noise / 2))
    row[RATE_VAR] = kept * kept * (row[RATE_VAR] + noise)


@njit("void(f8[:, ::1], i8, f8, f8)", cache=True)
def correct(state: Array, axis: int, measured: float, variance: float) -> None:
    row = state[axis]
    total = row[VALUE_VAR] + variance
    value_gain, rate_gain = row[VALUE_VAR] / total, row[SHARED_VAR] / total
    surprise = measured - row[VALUE]
    row[VALUE] += value_gain * surprise
    row[RATE] += rate_gain * surprise
    row[RATE_VAR] -= rate_gain * row[SHARED_VAR]
    row[SHARED_VAR] *= 1 - value_gain
    row[VALUE_VAR] *= 1 - value_gain
