"""The `edgeid` command. Each subcommand imports what it needs, so the quick ones stay quick."""

import importlib
import logging
import os
import signal
import sys
from collections.abc import Sequence

from edge import config
from edge.cli.parser import build_parser
from edge.errors import EdgeError


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    # Idle worker threads spin, and the matrices here are too small to gain from them.
    for variable in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(variable, "1")
    logging.basicConfig(format="edgeid: %(message)s")
    logging.getLogger("edge").setLevel(logging.INFO)
    flags = {
        key: value
        for key, value in vars(arguments).items()
        if key in config.Config.__struct_fields__ and value is not None
    }
    module, _, function = arguments.handler.partition(":")
    try:
        settings = config.load(arguments.config, flags)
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
