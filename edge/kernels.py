"""Loading the numba kernels before the first frame, at the least cost in memory."""

import ctypes
import importlib
import mmap
import re
import sys
from pathlib import Path

MODULES = (
    *("detect.compiled", "track.assignment", "track.attractor", "track.expert"),
    *("track.fusion.gradients", "track.patches"),
)


def load_kernels() -> bool:
    """Returns whether they had to be compiled, which leaves 40 MB that is never given back.

    Each kernel states its signature, so importing it compiles it or reads it from numba's cache.
    Call this before importing OpenCV, FFmpeg and LiteRT, so that the peaks do not add up.
    """
    from numba.core.event import install_recorder

    with install_recorder("numba:compile") as compilations:
        for module in MODULES:
            importlib.import_module(f"edge.{module}")
    if sys.platform == "linux":
        _release_compiler()
    return bool(compilations.buffer)


def _release_compiler() -> None:
    """LLVM's 60 MB are never used again. If they were, Linux would read them back from its file."""
    libc = ctypes.CDLL(None)
    # Parts with anonymous pages have been relocated, and differ from the file.
    unchanged = rb"(?m)^(\w+)-(\w+) r-.p .*libllvmlite\.so\n(?:(?!Anonymous).*\n)*Anonymous: +0 kB"
    for span in re.findall(unchanged, Path("/proc/self/smaps").read_bytes()):
        start, end = (int(address, 16) for address in span)
        libc.madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED)
