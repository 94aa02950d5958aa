"""`edgeid run`."""

from argparse import Namespace

from edge import daemon
from edge.cli.process import stop
from edge.config import Config


def run(arguments: Namespace, config: Config) -> None:
    daemon.run(config, stop)
