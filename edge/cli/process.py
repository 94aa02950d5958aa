"""Setting the process up, before a command imports its libraries."""

import io
import logging
import os
import signal
import sys
import threading
import warnings
from contextlib import suppress

from edge import heap
from edge.kernels import load_kernels

RESTARTED = "EDGEID_RESTARTED"
# Idle worker threads spin, and the matrices here are too small to gain from them.
ONE_THREAD = ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM")

stop, reload = threading.Event(), threading.Event()


def prepare(command: str) -> None:
    heap.share()
    for variable in ONE_THREAD:
        os.environ.setdefault(variable, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.filterwarnings("ignore", "ai-edge-litert support for Python")
    logging.basicConfig(format="edgeid: %(message)s", handlers=_journal())
    logging.getLogger("edge").setLevel(logging.INFO)
    sys.modules["scipy"] = None  # type: ignore[assignment]  # numba would load 18 MB of it
    if command in ("run", "demo"):
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        on_terminal = os.isatty(2)  # which sends SIGHUP too, when it is closed
        signal.signal(
            signal.SIGHUP, lambda *_: (stop if on_terminal and not os.isatty(2) else reload).set()
        )
    if command in ("run", "demo", "bench"):
        load_kernels(_restart)


def _restart(group: int) -> None:
    """The first run starts again to shed the compiler's memory, once for each group of kernels."""
    done = os.environ.get(RESTARTED, "")
    if str(group) not in done and not stop.is_set():
        os.environ[RESTARTED] = done + str(group)
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


def _journal() -> list[logging.Handler] | None:
    """If standard error is the journal, records go there with their priority and their fields."""
    if "JOURNAL_STREAM" in os.environ:
        stream = os.fstat(2)
        if os.environ["JOURNAL_STREAM"] == f"{stream.st_dev}:{stream.st_ino}":
            with suppress(ImportError):
                from systemd.journal import JournalHandler

                handler = JournalHandler(SYSLOG_IDENTIFIER="edgeid")
                handler.setFormatter(logging.Formatter())
                return [handler]
    return None
