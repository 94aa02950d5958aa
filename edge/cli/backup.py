"""`edgeid export` and `edgeid import`."""

import os
from argparse import Namespace
from pathlib import Path

from edge import archive, private
from edge.config import Config
from edge.errors import InputError
from edge.folders import STORED


def export(arguments: Namespace, config: Config) -> None:
    path: Path = arguments.file.resolve()
    stored = path.parent == config.state_path.resolve() and path.name in STORED
    if stored or (path.exists() and not path.is_file()) or not os.access(path.parent, os.W_OK):
        raise InputError(f"{arguments.file}: name a plain file, in a folder that you can write to")
    with private.replacing(path) as file:
        count = archive.export(config, file)
    print(f"Wrote {_people(count)}, the settings and the totals to {arguments.file}.")


def restore(arguments: Namespace, config: Config) -> None:
    if not arguments.file.is_file():
        raise InputError(f"{arguments.file}: no such file")
    with arguments.file.open("rb") as file:
        imported = archive.restore(config, file, str(arguments.file))
    print(f"Imported {_people(imported.people)}, with {imported.views} new views.")
    if imported.settings:
        print(f"Settings taken, from the next start or reload: {', '.join(imported.settings)}.")
    if imported.kept:
        print(f"This node keeps its own: {', '.join(imported.kept)}.")


def _people(count: int) -> str:
    return f"{count} {'person' if count == 1 else 'people'}"
