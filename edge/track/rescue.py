"""Holding a face that both the RVM and the detector have lost, as when it turns or is half hidden.

The object tracker is made only then, from the face's last detection, so other frames cost nothing.
"""

from edge.capture.frame import Frame
from edge.geometry import Box
from edge.track.fusion.tracker import ObjectTracker

LONGEST_S = 1.5  # after the last detection
PATIENCE_FRAMES = 2  # of being unsure
HEAD_IN_FACES = 1.25  # hair turns less than the face does
LEAST_GRIP = 0.7
STAYING_S = 2.5  # model fusion takes 5 ms a frame, which a passer-by is not worth


class Rescue:
    def __init__(self, frame: Frame, box: Box, age_s: float) -> None:
        self.picture, self.box, self._seen_s = frame.colour, box, frame.time_s
        self._levels = ("filters", "fusion") if age_s >= STAYING_S else ("filters",)
        self._tracker: ObjectTracker | None = None
        self._unsure = 0

    def find(self, frame: Frame, near: complex) -> complex | None:
        """The face's centre. `near` is where the RVM left it."""
        if self._unsure >= PATIENCE_FRAMES or frame.time_s - self._seen_s > LONGEST_S:
            return None
        if not self._tracker:
            self._tracker = ObjectTracker(self._levels)
            head = Box.around(self.box.centre, *(HEAD_IN_FACES * side for side in self.box[2:]))
            try:
                self._tracker.init(self.picture, head)
            except ValueError:  # it was all but out of the picture
                self._unsure = PATIENCE_FRAMES
                return None
        box = self._tracker.update(frame.colour, near)
        if self._tracker.sure and self._tracker.grip >= LEAST_GRIP:
            return box.centre
        self._unsure += 1
        return None
