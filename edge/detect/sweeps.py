"""When the person detector runs, and at what size."""

import math
from collections.abc import Sequence

from edge.capture.frame import Frame
from edge.detect.masks import Masks
from edge.detect.motion import MotionGate
from edge.detect.people import Figure, PersonDetector
from edge.detect.understudy import Understudy
from edge.track.body import Body

# Seconds between sweeps.
URGENT_S = 0.09  # while a body is new, just lost, slipping or among others
LOOKOUT_S = 0.19  # while somebody walks, or something moves in an empty scene
ROUTINE_S = 0.5  # while bodies stay where they are
LED_S = 1.0  # while bodies follow their faces
STILL_S = 2.0  # while nothing moves
EMPTY_S = 5.0  # and nobody is there
FINE_S = 3.0  # between sweeps at full size over the whole picture, where less would do
HALVED_FROM_PX, TALL_PX = 240, 100  # the frame's longer side, and a body's height
SLIPPING_GRIP, WALKING = 0.65, 0.25  # the second in body heights a second
JUST_LOST_S = 0.5
TRACK_REACH = 1.2


class Sweeps:
    def __init__(self, detector: PersonDetector, bundled: PersonDetector | None = None) -> None:
        """`bundled` is the understudy, if the detector has one."""
        self._detector, self.scores = detector, detector.scores
        self._understudy = bundled and Understudy(detector, bundled)
        self.ease = 1

    def reset(self, masks: Masks) -> None:
        """Forget the scene."""
        self._gate = MotionGate(masks, TRACK_REACH)
        self._swept_s = self._fine_s = self._gated_s = -math.inf
        self._stirred = False

    def find(self, frame: Frame, bodies: Sequence[Body], *, now: bool) -> list[Figure] | None:
        """None if it is not yet time. `now` asks for a sweep, to find the body of a new face."""
        if not (now or self._due(frame, bodies)):
            return None
        window, shrink = None, 1
        if max(frame.size) >= HALVED_FROM_PX and frame.time_s - self._fine_s < FINE_S:
            if bodies and all(b.box.h >= TALL_PX and (b.led or not b.missed) for b in bodies):
                shrink = 2
            elif not now:
                self._gate.unexplained(frame.grey, [])
                window = self._gate.window([body.box for body in bodies])
        self._gate.settle(frame.grey)
        self._swept_s = frame.time_s
        if window:
            figures = self._detector.scan(window.part_of(frame.colour))
            return [each._replace(box=each.box.moved(window.corner)) for each in figures]
        if shrink == 1:
            self._fine_s = frame.time_s
            if self._understudy:
                return self._understudy.scan(frame, [b.box for b in bodies if not b.missed])
        return self._detector.scan(frame.colour, shrink)

    def _due(self, frame: Frame, bodies: Sequence[Body]) -> bool:
        now_s = frame.time_s
        waited_s = (now_s - self._swept_s) / self.ease
        wait_s = min((_wait_s(body, now_s) for body in bodies), default=EMPTY_S)
        if waited_s >= wait_s:
            return True
        # Beside a face, motion that goes on is most likely the camera's own.
        restless = self._stirred and any(body.led for body in bodies)
        if waited_s < (ROUTINE_S if restless else LOOKOUT_S) or now_s - self._gated_s < URGENT_S:
            return False
        held = [body.box for body in bodies if body.visible]
        self._stirred, self._gated_s = self._gate.unexplained(frame.grey, held), now_s
        return self._stirred


def _wait_s(body: Body, now_s: float) -> float:
    if not body.confirmed:
        return URGENT_S
    if body.led:
        return LED_S
    if not body.visible:
        return URGENT_S if now_s - body.seen_s < JUST_LOST_S else LOOKOUT_S
    if body.grip < SLIPPING_GRIP or (body.crowded and body.speed > WALKING):
        return URGENT_S
    if body.speed > WALKING:
        return LOOKOUT_S
    return STILL_S if body.fixture else ROUTINE_S
