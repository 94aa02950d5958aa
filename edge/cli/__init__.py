"""The `edgeid` command. Each subcommand imports what it needs, so the quick ones stay quick."""

import importlib
import signal
import sys

from edge import config
from edge.cli import process
from edge.cli.parser import build_parser
from edge.errors import EdgeError


def main() -> int:
    arguments = build_parser().parse_args()
    flags = {
        key: value
        for key, value in vars(arguments).items()
        if key in config.Config.__struct_fields__ and value is not None
    }
    module, _, function = arguments.handler.partition(":")
    try:
        settings = config.load(arguments.config, flags)
        process.prepare(module)
        getattr(importlib.import_module(f"edge.cli.{module}"), function)(arguments, settings)
    except EdgeError as error:
        return _fail(str(error), error.exit_status)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except KeyboardInterrupt:
        return _fail("interrupted", 128 + signal.SIGINT)
    return 0


def _fail(message: str, status: int) -> int:
    print("edgeid:", *message.splitlines(), file=sys.stderr)
    return status
