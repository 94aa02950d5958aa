"""The framing window of one camera, in source pixels."""

import math

from edge.capture.frame import Frame
from edge.config import Config
from edge.framing.composition import Composer
from edge.framing.modes import Mode
from edge.framing.operator import Operator
from edge.framing.subjects import HOLD_S, Subjects
from edge.geometry import Box, hull
from edge.sightings import Sighting

MOST_ENLARGEMENT = 2.0  # of the source's pixels, in the framed picture
FORESIGHT_S = 0.3  # a head is kept in view for where it will be so soon
UNFILMED_STEP_S = 0.09


class Framer:
    def __init__(self, config: Config) -> None:
        self._framed_px, self._configured, self.mode = config.framed_px, "", Mode("off")
        self.reshape(config)
        self.filmed = True  # does any picture show the window? If not, it moves in longer steps
        self._subjects = Subjects()
        self._size = (0, 0)
        self._framed, self._found = self.mode, Mode("off")
        self._now_s = self._seen_s = -math.inf
        self._heads: tuple[list[int], Box] | None = None

    def reshape(self, config: Config) -> None:
        """A mode that was chosen stays, unless its zone has gone or the settings name a new one."""
        self._zones = config.zone_names
        homeless = self.mode.kind == "zone" and self.mode.name not in self._zones
        if homeless or config.framing != self._configured:
            self._configured = config.framing
            self.choose(config.framing)

    def release(self) -> None:
        """The subject will never come back."""
        configured = Mode.parse(self._configured, self._zones)
        self.mode = Mode("group") if configured == self.mode else configured

    def choose(self, text: str) -> None:
        """From any thread. Raises ValueError."""
        self.mode = Mode.parse(text, self._zones)

    def step(self, frame: Frame, sightings: list[Sighting]) -> Box:
        now_s, mode = frame.time_s, self.mode
        if frame.full_size != self._size or now_s < self._now_s:
            self._begin(frame)
        elif not self.filmed and now_s - self._now_s < UNFILMED_STEP_S:
            return self._operator.window
        dt_s, self._now_s = now_s - self._now_s, now_s
        heads, kept = self._subjects.heads(mode, sightings, now_s), None
        if heads:
            self._wanted, self._seen_s = self._composer.window(heads, now_s), now_s
            kept, self._found = self._foreseen(heads, dt_s), mode
        elif now_s - self._seen_s >= HOLD_S or mode != self._framed:
            self._wanted = self._composer.wide
            if mode.kind == "track" and mode == self._found:
                self.release()
        else:
            self._wanted = self._operator.goal
        self._framed = mode
        return self._operator.step(self._wanted, kept, dt_s)

    def _foreseen(self, heads: dict[int, Box], dt_s: float) -> Box:
        before, now = self._heads, hull(heads.values())
        self._heads = list(heads), now
        if not before or before[0] != list(heads) or dt_s <= 0:
            return now
        ahead = now.centre + (now.centre - before[1].centre) * FORESIGHT_S / dt_s
        return hull([now, Box.around(ahead, now.w, now.h)])

    def _begin(self, frame: Frame) -> None:
        self._size, self._now_s = frame.full_size, frame.time_s
        width, height = self._framed_px or self._size
        self._composer = Composer(self._size, width / height, width / MOST_ENLARGEMENT)
        self._operator = Operator(self._composer.wide, self._size)
        self._wanted, self._seen_s, self._heads = self._composer.wide, -math.inf, None
