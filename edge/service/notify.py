"""What the daemon tells systemd, and its log as the journal's fields."""

import logging
import os
import time
from types import ModuleType

from edge.node.board import Board

log = logging.getLogger(__name__)

FEED_S = 1.0


class Notifier:
    """Outside systemd it does nothing."""

    def __init__(self) -> None:
        self._daemon: ModuleType | None = None
        self._fed_at, self._status = float("-inf"), ""
        self._gap_s = min(int(os.environ.get("WATCHDOG_USEC", 10**9)) / 4e6, FEED_S)
        if "NOTIFY_SOCKET" in os.environ:
            try:
                import systemd.daemon
            except ImportError:
                log.error("systemd cannot be told of progress; `apt install python3-systemd`")
            else:
                self._daemon = systemd.daemon

    def say(self, message: str) -> None:
        if self._daemon:
            self._daemon.notify(message)

    def reloading(self) -> None:
        self.say(f"RELOADING=1\nMONOTONIC_USEC={time.monotonic_ns() // 1000}")

    def feed(self, board: Board, now: float) -> None:
        """Only the pipeline's own loop calls this."""
        if self._daemon and now - self._fed_at >= self._gap_s:
            status, self._fed_at = _status(board), now
            self.say("WATCHDOG=1" + f"\nSTATUS={status}" * (status != self._status))
            self._status = status


def _status(board: Board) -> str:
    if board.privacy:
        return "Privacy is on: the camera is closed"
    if not board.health:
        return "Opening the camera"
    parts = [
        f"{board.health.fps:.0f} fps, {board.view[1].presence.count} in view",
        *board.health.faults,
    ]
    return " ".join("; ".join(parts).split())
