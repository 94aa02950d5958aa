"""The commands and their options. An option that is also a setting has the setting's name."""

import argparse
from typing import Any, NoReturn

from edge import __version__
from edge.cli.parser import keeping, watching

OVERVIEW = """\
EdgeID makes a small camera know who is there, and says so over MQTT.

  edgeid demo                       see it work, with no camera or broker
  edgeid models pull                get the more accurate models (optional)
  edgeid enroll Ada photos/ada/     teach it a face
  edgeid run --source clip.mp4      print who appears, is named and leaves
  edgeid run --mqtt mqtt://broker   the same from the first camera, on MQTT
"""
STATUS = """\
`edgeid COMMAND --help` explains a command. Options go after the command.
Exit status: 0 done, 1 failed, 2 bad usage, configuration or input.
"""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(**options, formatter_class=formatter, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"edgeid: {message} (see `{self.prog} --help`)\n")

    def parse_args(self, args: Any = None, namespace: Any = None) -> Any:
        arguments, extra = self.parse_known_args(args, namespace)
        if extra:  # only the first is quoted: its value may be an address with a password
            shown = "an address" if "://" in extra[0] else extra[0]
            self.error(f"unrecognised argument: {shown}")
        return arguments


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="edgeid", description=OVERVIEW, epilog=STATUS)
    parser.add_argument("--version", action="version", version=f"edgeid {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    watching.add_demo(commands)
    watching.add_run(commands)
    watching.add_track(commands)
    watching.add_status(commands)
    watching.add_counts(commands)
    keeping.add_gallery(commands)
    keeping.add_models(commands)
    keeping.add_upkeep(commands)
    keeping.add_service(commands)
    keeping.add_fleet(commands)
    return parser
