"""What the pipeline says of each person in view."""

from collections.abc import Collection
from typing import NamedTuple

from edge.geometry import Box
from edge.recognize.reasons import Reason


class Sighting(NamedTuple):
    """The boxes are in source pixels, and at least one is there."""

    track: int
    face: Box | None
    body: Box | None
    name: str | None
    unknown: bool
    reason: Reason | None = None  # why it has no name
    eye_distance_px: float = 0.0  # in source pixels
    doubted_s: float = 0.0  # when the track may last have passed to another face
    zones: Collection[str] = ()
