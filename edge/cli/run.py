"""`edgeid run`."""

from argparse import Namespace

from edge.cli.process import reload, stop
from edge.config import Config
from edge.daemon import Daemon


def run(arguments: Namespace, config: Config) -> None:
    Daemon(config, arguments.load).run(stop, reload)
