"""Who is in view and why they have no name, for `edgeid status`. It is all in memory."""

import time

from edge.capture.frame import Frame
from edge.events import timestamp
from edge.pipeline import Result
from edge.recognize.reasons import ADVICE
from edge.sightings import Sighting
from edge.status import FaceStatus, Status

UNNAMED_KEPT, UNNAMED_KEPT_S = 10, 600
Seen = tuple[Sighting, float]  # and when, in Unix time


class Observer:
    def __init__(self, node: str) -> None:
        self._node = node
        self._framed_at: float | None = None
        self._in_view: list[Sighting] = []
        self._visitors: dict[int, Seen] = {}
        self._before: list[Seen] = []

    def write(self, frame: Frame | None, result: Result) -> None:
        self._in_view = result.sightings
        if frame:
            self._framed_at = frame.captured_at
            for sighting in result.sightings:
                # An unmoved track never raises `left`, and a back says less than a face did.
                back = not sighting.face and sighting.track in self._visitors
                if sighting.reason != "has not moved" and not back:
                    self._visitors[sighting.track] = sighting, frame.captured_at
        for event in result.events:
            seen = self._visitors.pop(event.track, None) if event.type == "left" else None
            if seen and not (event.name or seen[0].name):
                self._before = [seen, *self._before[: UNNAMED_KEPT - 1]]

    def status(self) -> Status:
        now, framed_at = time.time(), self._framed_at
        return Status(
            self._node,
            None if framed_at is None else round(now - framed_at, 1),
            [_face(sighting, framed_at or now) for sighting in self._in_view],
            [_face(*seen) for seen in self._before if now - seen[1] < UNNAMED_KEPT_S],
        )


def _face(sighting: Sighting, seen_at: float) -> FaceStatus:
    track, _, _, name, _, reason, eye_distance_px, *_ = sighting
    advice = reason and ADVICE[reason]
    return FaceStatus(track, name, reason, advice, round(eye_distance_px, 1), timestamp(seen_at))
