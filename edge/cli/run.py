"""`edgeid run`."""

from argparse import Namespace

from edge import daemon
from edge.cli.process import stop
from edge.config import Config
from edge.nets.cards import choose_pack


def run(arguments: Namespace, config: Config) -> None:
    daemon.run(config, choose_pack(config.models, config.state_path), stop)
