"""Holding no more memory than is in use, on Linux."""

import ctypes
import mmap
import re
import sys
from pathlib import Path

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
