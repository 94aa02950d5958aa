"""Loading the numba kernels before the first frame, at the least cost in memory."""

import importlib
import logging
import os
from collections.abc import Callable

from edge import heap

log = logging.getLogger(__name__)

# Compiling a group takes about 40 MB that is never given back.
GROUPS = (
    ("track.rvm",),
    ("track.kalman", "track.expert"),
    ("detect.compiled", "track.assignment", "track.attractor"),
    ("track.fusion.gradients", "track.patches"),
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
    heap.release_libraries()
