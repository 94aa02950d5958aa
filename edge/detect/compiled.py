"""The vote of `votes.py`, as a kernel."""

from numba import njit

from edge.detect import votes

elect = njit("f8[:, ::1](f4[::1], f4[:, ::1], f4[:, ::1], f8[:, ::1], f8, f8)", cache=True)(
    votes.elect
)
