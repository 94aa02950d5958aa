"""Setting the process up, before a command imports its libraries."""

import io
import logging
import os
import signal
import sys
import threading
import warnings

from edge.kernels import load_kernels

RESTARTED = "EDGEID_RESTARTED"
# Idle worker threads spin, and the matrices here are too small to gain from them.
ONE_THREAD = ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM")

stop = threading.Event()


def prepare(command: str) -> None:
    for variable in ONE_THREAD:
        os.environ.setdefault(variable, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.filterwarnings("ignore", "ai-edge-litert support for Python")
    logging.basicConfig(format="edgeid: %(message)s")
    logging.getLogger("edge").setLevel(logging.INFO)
    sys.modules["scipy"] = None  # type: ignore[assignment]  # numba would load 18 MB of it
    if command in ("run", "demo"):
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
    compiled = command in ("run", "demo") and load_kernels()
    if compiled and not stop.is_set() and RESTARTED not in os.environ:
        os.environ[RESTARTED] = "1"  # the first run starts again, to shed the compiler's memory
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
