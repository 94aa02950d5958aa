"""The parts of a daemon. After a change of settings, only those that it touches are made anew."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, TypeVar

from edge.config import Config

Part = TypeVar("Part")


class Parts:
    def __init__(self) -> None:
        self._held: dict[str, tuple[object, Any]] = {}

    def keep(
        self, config: Config, name: str, keys: str, make: Callable[[], Part], *needs: object
    ) -> Part:
        """The part as it is, unless one of the settings in `keys`, or one of `needs`, differs."""
        signature = [getattr(config, key) for key in f"node state_dir {keys}".split()], needs
        if name in self._held and self._held[name][0] != signature:
            _close(self._held.pop(name)[1])
        if name not in self._held:
            self._held[name] = signature, make()
        part: Part = self._held[name][1]
        return part

    def keep_only(self, group: str, names: list[str]) -> None:
        for name in [name for name in self._held if name.startswith(group) and name not in names]:
            _close(self._held.pop(name)[1])

    def close(self) -> None:
        """The newest first."""
        with ExitStack() as stack:
            for _, part in self._held.values():
                stack.callback(_close, part)


def _close(part: Any) -> None:
    if hasattr(part, "close"):
        part.close()
