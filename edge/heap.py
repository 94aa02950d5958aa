"""Holding no more memory than is in use, on Linux."""

import ctypes
import mmap
import re
import sys
from pathlib import Path

M_ARENA_MAX = -8
_GLIBC = ctypes.CDLL(None) if sys.platform == "linux" else None


def share() -> None:
    """Each thread would get a heap of its own, which is seldom given back."""
    if _GLIBC:
        _GLIBC.mallopt(M_ARENA_MAX, 1)


def trim() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def release_libraries() -> None:
    """Much of their code runs only at the start, such as LLVM's 60 MB. Linux maps the rest back.

    Call it before there is a second thread, which might be half way through loading one.
    """
    if not _GLIBC:
        return
    # Parts with anonymous pages have been relocated, and differ from the file.
    unchanged = rb"(?m)^(\w+)-(\w+) r-.p .*\.so[.\d]*\n(?:(?!Anonymous).*\n)*Anonymous: +0 kB"
    for span in re.findall(unchanged, Path("/proc/self/smaps").read_bytes()):
        start, end = (int(address, 16) for address in span)
        _GLIBC.madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED)
