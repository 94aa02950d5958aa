"""Keeping glibc from holding on to memory that is free."""

import ctypes
import sys

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8
LARGE_BYTES = 2 << 20
_GLIBC = ctypes.CDLL(None) if sys.platform == "linux" else None


def tune() -> None:
    if _GLIBC:
        _GLIBC.mallopt(M_ARENA_MAX, 1)  # or each thread gets a heap that is seldom given back
        _GLIBC.mallopt(M_MMAP_THRESHOLD, LARGE_BYTES)  # large pictures would leave holes in it
        _GLIBC.mallopt(M_TRIM_THRESHOLD, 2 * LARGE_BYTES)


def trim() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)
