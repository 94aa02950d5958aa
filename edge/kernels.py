"""Loading the numba kernels before the first frame, at the least cost in memory."""

import ctypes
import importlib
import logging
import mmap
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

log = logging.getLogger(__name__)

# Compiling either group takes about 70 MB that is never given back.
GROUPS = (
    ("track.expert",),
    (
        "detect.compiled",
        "track.assignment",
        "track.attractor",
        "track.fusion.gradients",
        "track.patches",
    ),
)


def load_kernels(on_compiled: Callable[[int], object] = lambda group: None) -> None:
    """`on_compiled` is told of each group that was not in numba's cache.

    Each kernel states its signature, so importing it compiles it or reads it from that cache.
    Call this before importing OpenCV, FFmpeg and LiteRT, so that the peaks do not add up.
    """
    from numba.core.event import Event, Listener, install_listener

    class Compiling(Listener):
        began = False

        def on_start(self, event: Event) -> None:
            if not self.began and os.isatty(2):
                log.info("Compiling, once after an install: part %d of %d", group + 1, len(GROUPS))
            self.began = True

        def on_end(self, event: Event) -> None:
            pass

    for group, modules in enumerate(GROUPS):
        with install_listener("numba:compile", Compiling()) as compiling:
            for module in modules:
                importlib.import_module(f"edge.{module}")
        if compiling.began:
            on_compiled(group)
    if sys.platform == "linux":
        _release_compiler()


def _release_compiler() -> None:
    """LLVM's 60 MB are never used again. If they were, Linux would read them back from its file."""
    libc = ctypes.CDLL(None)
    # Parts with anonymous pages have been relocated, and differ from the file.
    unchanged = rb"(?m)^(\w+)-(\w+) r-.p .*libllvmlite\.so\n(?:(?!Anonymous).*\n)*Anonymous: +0 kB"
    for span in re.findall(unchanged, Path("/proc/self/smaps").read_bytes()):
        start, end = (int(address, 16) for address in span)
        libc.madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED)
