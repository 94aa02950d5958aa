"""One moment of video."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from edge.arrays import Image
from edge.geometry import resized


@dataclass
class Frame:
    """Most frames are only ever needed small and grey, so colour is made when it is asked for."""

    index: int
    time_s: float  # the source's own clock, which never runs back
    captured_at: float  # Unix time
    grey: Image  # at the analysis size, C-contiguous
    full_size: tuple[int, int]
    make_full: Callable[[], Image]
    make_small: Callable[[], Image] | None = None  # cheaper, where a camera has a second stream
    size: tuple[int, int] = field(init=False)
    zoom: float = field(init=False)  # source pixels to an analysis pixel

    def __post_init__(self) -> None:
        height, width = self.grey.shape
        self.size, self.zoom = (width, height), max(self.full_size) / max(width, height)

    @cached_property
    def full(self) -> Image:
        return self.make_full()

    @cached_property
    def colour(self) -> Image:
        """At the analysis size."""
        return resized(self.make_small() if self.make_small else self.full, self.size)
