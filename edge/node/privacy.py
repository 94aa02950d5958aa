"""The privacy switch. It is a file in the state folder, so it outlasts a restart."""

import os
from pathlib import Path
from typing import Literal

from edge import faults, private
from edge.errors import EdgeError, InputError
from edge.names import slug

Hold = Literal["local", "remote"]  # where it was switched on


class Privacy:
    """A local hold closes every camera of the state folder, and a remote one only this node's."""

    def __init__(self, state_dir: Path, node: str) -> None:
        self._folder = state_dir
        self._files: dict[Hold, Path] = {
            "local": state_dir / "privacy",
            "remote": state_dir / f"privacy-{slug(node, 'node')}",
        }
        self._unsaved: Hold | None = None

    def hold(self) -> Hold | None:
        held = (
            h for h, file in self._files.items() if h == self._unsaved or os.access(file, os.F_OK)
        )
        return next(held, None)

    def switch(self, on: bool, origin: Hold) -> None:
        """If it cannot be saved, it is on all the same."""
        if on:
            self._unsaved = "local" if self._unsaved == "local" else origin
            with faults.borne("privacy", "privacy is on, but only until the next start"):
                private.write(self._files[origin], b"")
                self._unsaved = None if self._unsaved == origin else self._unsaved
            return
        if origin == "remote" and self.hold() == "local":
            raise InputError(
                "privacy was set on the node; lift it there, with `edgeid privacy off`"
            )
        files = self._folder.glob("privacy*") if origin == "local" else [self._files["remote"]]
        try:
            for file in filter(Path.exists, files):
                file.unlink()
        except OSError as error:
            raise EdgeError(f"{error.filename}: {error.strerror}; privacy stays on") from error
        self._unsaved = None
        faults.clear("privacy")
