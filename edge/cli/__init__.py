"""The `edgeid` command. Each subcommand imports what it needs, so the quick ones stay quick."""

import importlib
import signal
import sys
from functools import partial

from edge import folders, settings
from edge.cli import process
from edge.cli.parser import build_parser
from edge.config import Config
from edge.errors import EdgeError

OWN_FOLDERS = ("run", "demo", "track", "bench", "service")  # the rest act on an installed service


def main() -> int:
    arguments = build_parser().parse_args()
    flags = {
        key: value
        for key, value in vars(arguments).items()
        if key in Config.__struct_fields__ and value is not None
    }
    module, _, function = arguments.handler.partition(":")
    if module == "enroll" and arguments.live and arguments.name and not arguments.paths:
        module, function = "sitting", "enroll"
    try:
        if module not in OWN_FOLDERS and "state_dir" not in flags:
            folders.use_service(insist=not arguments.config)
        arguments.load = partial(settings.load, arguments.config, flags)
        config = Config() if module == "service" else arguments.load()
        process.prepare(module)
        getattr(importlib.import_module(f"edge.cli.{module}"), function)(arguments, config)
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
