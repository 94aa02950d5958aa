"""Recent unknown visitors, for the owner to enrol with one tap. They are never written anywhere."""

import time
from typing import NamedTuple

from edge.arrays import Image
from edge.capture.frame import Frame
from edge.pipeline import Result
from edge.publish.stills import head_shot

KEPT, KEPT_S = 12, 600.0
PICTURES, GAP_S = 4, 0.5


class Stranger(NamedTuple):
    pictures: tuple[Image, ...]
    seen: float  # Unix time
    pictured_at: float  # monotonic
    doubted_s: float


class Strangers:
    def __init__(self) -> None:
        self.kept: dict[int, Stranger] = {}  # by track; replaced at each change

    def write(self, frame: Frame | None, result: Result) -> None:
        now = time.monotonic()
        for sighting in result.sightings:
            before = self.kept.get(sighting.track)
            if before and sighting.name:
                self.drop(sighting.track)
            elif (
                frame
                and sighting.face
                and sighting.unknown
                and _wanted(before, sighting.doubted_s, now)
            ):
                pictures = (*(before.pictures if before else ()), head_shot(frame, sighting.face))
                stranger = Stranger(pictures, frame.captured_at, now, sighting.doubted_s)
                self.kept = dict(list((self.kept | {sighting.track: stranger}).items())[-KEPT:])
        for track, stranger in self.kept.items():
            if now - stranger.pictured_at > KEPT_S:
                self.drop(track)

    def drop(self, track: int) -> None:
        self.kept = {each: stranger for each, stranger in self.kept.items() if each != track}


def _wanted(before: Stranger | None, doubted_s: float, now: float) -> bool:
    """Not once the track may have passed to another face."""
    if before is None:
        return True
    return (
        len(before.pictures) < PICTURES
        and now - before.pictured_at >= GAP_S
        and doubted_s == before.doubted_s
    )
