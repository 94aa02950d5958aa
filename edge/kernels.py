"""Loading the numba kernels before the first frame, at the least cost in memory."""

import ctypes
import importlib
import mmap
import sys
from pathlib import Path

MODULES = tuple(
    f"edge.track.{name}"
    for name in ("assignment", "attractor", "expert", "fusion.gradients", "patches")
)


def load_kernels() -> bool:
    """Returns whether they had to be compiled, which leaves 40 MB that is never given back.

    Each kernel states its signature, so importing it compiles it or reads it from numba's cache.
    Call this before importing OpenCV, FFmpeg and LiteRT, so that the peaks do not add up.
    """
    from numba.core.event import install_recorder

    with install_recorder("numba:compile") as compilations:
        for module in MODULES:
            importlib.import_module(module)
    if sys.platform == "linux":
        _release_compiler()
    return bool(compilations.buffer)


def _release_compiler() -> None:
    """LLVM's 50 MB of code never runs again. If it did, Linux would read it back from its file."""
    libc = ctypes.CDLL(None)
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        span, permissions, *_ = line.split()
        if line.endswith(b"libllvmlite.so") and permissions == b"r-xp":
            start, end = (int(address, 16) for address in span.split(b"-"))
            libc.madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED)
