"""What the commands' parsers share."""

import argparse
from datetime import date
from pathlib import Path
from typing import Any


def command(
    commands: Any, name: str, handler: str, summary: str, details: str = "", *examples: str
) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.\n\n{details}",
        epilog="\n  edgeid ".join(("examples:", *examples)) if examples else None,
    )
    parser.set_defaults(handler=handler)
    add = parser.add_argument_group("settings").add_argument
    add("--config", metavar="FILE", type=Path, help="TOML settings; a flag beats the file")
    add("--state-dir", metavar="DIR", help="where the gallery and the pulled models are kept")
    add("--models", metavar="bundled|DIR", help="default: the pulled pack if any, else bundled")
    return parser


def add_node(add: Any) -> None:
    add("--node", metavar="NAME", help="the camera, if several share the state folder")


def day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected YYYY-MM-DD, not {text[:20]!r}") from None


def count(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text[:10]) < 10**9):
        raise argparse.ArgumentTypeError(f"expected a number from 1, not {text[:20]!r}")
    return int(text)
