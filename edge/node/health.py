"""How the daemon is doing, and how much it has to ease off when it is hot or overloaded."""

import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from edge import __version__, faults
from edge.node.board import Board
from edge.status import Health

FIRST_S, PERIOD_S = 1.0, 5.0
CAMERA_LOST_S = 5.0
JUMP_S, JUMP_SHOWN_S = 5.0, 600.0
MOST_EASE = 4
# To ease off, and to speed up again. A Pi slows itself from 80 °C.
HOT_C, COOL_C = 78.0, 72.0
OVERLOADED, RELAXED = 0.85, 0.45  # the share of the time that frames take
THERMAL = Path("/sys/class/thermal")


def temperature_c() -> float | None:
    """Of the first zone, which is the processor's on a Pi and on a Jetson."""
    with suppress(OSError, ValueError):
        return round(int((THERMAL / "thermal_zone0/temp").read_text()) / 1000, 1)
    return None


def eased(ease: int, busy: float, heat_c: float | None) -> int:
    if busy > OVERLOADED or (heat_c or 0) >= HOT_C:
        return min(ease + 1, MOST_EASE)
    return max(ease - 1, 1) if busy < RELAXED and (heat_c or 0) < COOL_C else ease


class Monitor:
    def __init__(self, board: Board) -> None:
        self.ease = 1
        self._board = board
        self._started = self._since = self._framed_at = self._lap_at = time.monotonic()
        self._cpu_s, self._frames = time.process_time(), 0
        self._stages_s: defaultdict[str, float] = defaultdict(float)
        self._offset_s, self._jumped_at = time.time() - self._started, 0.0

    def begin_frame(self) -> None:
        self._framed_at = self._lap_at = time.monotonic()
        self._frames += 1

    def lap(self, stage: str) -> None:
        now = time.monotonic()
        self._stages_s[stage] += now - self._lap_at
        self._lap_at = now

    def check(self, now: float) -> None:
        board = self._board
        self._check_clock(now)
        self._check_camera(now)
        camera = "private" if board.privacy else "ok" if board.available else "lost"
        told = board.health and (board.health.camera, board.health.faults)
        if now - self._since >= (PERIOD_S if told else FIRST_S):
            board.health = self._measured(now, camera)
        elif board.health and told != (camera, current := sorted(faults.current().values())):
            board.health = replace(board.health, camera=camera, faults=current)

    def _measured(self, now: float, camera: str) -> Health:
        span_s, cpu_s, heat_c = now - self._since, time.process_time(), temperature_c()
        self.ease = eased(self.ease, sum(self._stages_s.values()) / span_s, heat_c)
        if self.ease > 1:
            faults.report("load", "the node is hot or overloaded, so it scans less often")
        else:
            faults.clear("load", "the node scans at its usual rate again")
        frames = self._frames or 1
        health = Health(
            camera=camera,
            fps=round(self._frames / span_s, 1),
            load=round((cpu_s - self._cpu_s) / span_s, 3),
            temperature_c=heat_c,
            ease=self.ease,
            stage_ms={name: round(1000 * s / frames, 3) for name, s in self._stages_s.items()},
            faults=sorted(faults.current().values()),
            uptime_s=round(now - self._started),
            version=__version__,
        )
        self._since, self._cpu_s, self._frames = now, cpu_s, 0
        self._stages_s.clear()
        return health

    def _check_camera(self, now: float) -> None:
        if self._board.privacy:
            self._framed_at = now
            faults.clear("camera")
        self._board.available = now - self._framed_at < CAMERA_LOST_S
        if self._board.available or "camera" in faults.current():
            faults.clear("frames")
        else:
            faults.report("frames", "no frames come from the camera")

    def _check_clock(self, now: float) -> None:
        offset_s = time.time() - time.monotonic()
        if abs(jump_s := offset_s - self._offset_s) > JUMP_S:
            faults.report(
                "clock", f"the clock jumped by {jump_s:+.0f} s; events carry the new time"
            )
            self._jumped_at = now
        elif now - self._jumped_at > JUMP_SHOWN_S:
            faults.clear("clock")
        self._offset_s = offset_s
