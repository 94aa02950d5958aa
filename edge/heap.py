"""Keeping glibc from holding on to memory that is free."""

import ctypes
import sys

M_ARENA_MAX = -8
_GLIBC = ctypes.CDLL(None) if sys.platform == "linux" else None


def share() -> None:
    """Each thread would get a heap of its own, which is seldom given back."""
    if _GLIBC:
        _GLIBC.mallopt(M_ARENA_MAX, 1)


def trim() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)
