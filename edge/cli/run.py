"""`edgeid run`."""

import signal
import threading
from argparse import Namespace

from edge.config import Config


def run(arguments: Namespace, config: Config) -> None:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    from edge import daemon  # a signal during this slow import must also end the run cleanly

    daemon.run(config, stop)
