"""`edgeid run`."""

import gc
from argparse import Namespace

from edge import heap
from edge.cli.process import reload, stop
from edge.config import Config
from edge.daemon import Daemon


def run(arguments: Namespace, config: Config) -> None:
    heap.release_libraries()
    Daemon(config, arguments.load).run(stop, reload)
    # The exit maps LLVM back, so the daemon's memory goes first.
    gc.unfreeze()
    gc.collect()
    gc.freeze()
    heap.trim()
