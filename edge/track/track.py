"""One face over time.

A track is tentative until the detector has agreed often enough, and confirmed from then on. It is
visible while the detector or the expert holds it, and ends when it has been unseen for too long.
"""

import math
from collections import deque

import numpy as np

from edge.arrays import Array, Image
from edge.detect.faces import Face
from edge.geometry import Box
from edge.track import expert, kalman
from edge.track.expert import LOG_SIZE, MIN_GRIP
from edge.track.looks import LOOKS_KEPT
from edge.track.rescue import Rescue
from edge.track.stillness import Stillness

# The detector's error and a newcomer's likely rates, by axis; x and y are in face sizes.
DETECTION_SD = np.array([0.02, 0.02, 0.03, 0.06])
FIRST_RATE_SD = np.array([3.0, 3.0, 0.3, 0.5])
# Every box has one shape, so that it does not close in on the visible half of a hidden face.
WIDTH_IN_SIZES = 0.9
MAX_ROLL = 1.0
# The expert alone vouches for a face for as long again as the detector has, within these limits.
MIN_HOLD_S, MAX_HOLD_S = 0.25, 3.0
LONE_GRIP = 0.65  # the grip that it needs once the detector has looked in vain
LONE_SHRINK = 0.2  # and the most that it may then shrink the box, as a logarithm
FRESH_GRIP = 0.93  # an expert that grips this well needs no new training
HOME_GRIP = 0.85  # a hidden poster is back in view once it is gripped this well
JOLT_DROP = 0.15  # of grip, in one frame
GAP_S = 0.2  # after so long unseen, the face that is found may be somebody else's
# The expert cannot catch up with a face this small. If it gets away and is found this soon, it is
# taken to go on at that pace.
PACED_PX, PACE_S = 16, 0.4
FIXTURE_S = 2.0  # a face that has been seen unmoved for this long is part of the room


class Track:
    def __init__(self, face: Face, grey: Image, now_s: float) -> None:
        self.hits = 0
        self.confirmed = False
        self.moved = False  # a poster's face never does
        self.visible = True
        self.grip = self._expert_grip = 1.0
        self.face: Face | None = face  # only on the frames where the detector saw it
        self.eye_distance_px = face.eye_distance_px
        self.seen_s = self.detected_s = self.sought_s = self.born_s = now_s
        self.doubted_s = -math.inf  # when it may last have passed to somebody else's face
        self.jolted_s = -math.inf  # when its look last changed at once: a quick turn, or a cut
        self.looks: deque[tuple[Image, Array]] = deque(maxlen=LOOKS_KEPT)  # with landmarks
        self.untrained, self.trained_s = True, -math.inf
        self.rescue: Rescue | None = None  # it holds the last sure detection
        self._now_s = now_s
        self._expert: expert.Expert | None = None
        self._home = _pose_of(face)  # where it was last seen whole
        self._restart(self._home)
        self._detected_pose = self._home
        self._stillness = Stillness(grey, self._pose)

    @property
    def roll(self) -> float:
        return _limited(float(self._pose[expert.ROLL]))

    @property
    def fixture(self) -> bool:
        return self.confirmed and not self.moved and self.seen_s - self.born_s >= FIXTURE_S

    @property
    def at_home(self) -> bool:
        """Is it a poster, in its place and in plain view?"""
        return self.fixture and self._expert_grip >= HOME_GRIP

    @property
    def gripped(self) -> bool:
        return self.grip >= MIN_GRIP

    @property
    def missed(self) -> bool:
        """Was the detector's latest look for it in vain?"""
        return self.sought_s > self.detected_s

    @property
    def established(self) -> bool:
        """Has the expert held it, without a break, from one sure detection to a later one?"""
        return self.gripped and self._vouched_s > self._found_s

    @property
    def vouched_for_s(self) -> float:
        """For how long the expert and the detector have agreed."""
        return self._vouched_s - self._found_s

    def follow(self, grey: Image, now_s: float) -> None:
        """Move on to a new frame, without the detector."""
        expert.coast(self._state, now_s - self._now_s)
        self._now_s, self.face = now_s, None
        hold_s = min(MIN_HOLD_S + self.vouched_for_s, MAX_HOLD_S)
        hidden = self.fixture and (self.missed or not self.gripped)
        if hidden:  # what hides a poster would drag its expert along
            self._restart(self._home)
        elif now_s - self.detected_s > hold_s and self.missed:
            self._expert = None
        grip = expert.step(grey, self._state, *self._expert) if self._expert else 0.0
        if self.missed:  # the expert would close in on what is left of a half-hidden face
            least = self._detected_pose[LOG_SIZE] - LONE_SHRINK
            self._pose[LOG_SIZE] = max(self._pose[LOG_SIZE], least)
        if hidden and grip < HOME_GRIP:
            self._restart(self._home)
            grip = 0.0
        if self._expert and grip < self._expert_grip - JOLT_DROP:
            self.jolted_s = now_s
        self.grip = self._expert_grip = grip
        self._place()

    def miss(self) -> None:
        """The detector looked for this track's face in the current frame, in vain."""
        self.sought_s = self._now_s

    def detect(self, face: Face, grey: Image, *, weak: bool) -> None:
        """The detector saw it. A weak detection shows that it is there, but not exactly where."""
        pose = _pose_of(face)
        shift = abs(face.box.centre - self.box.centre) / math.exp(pose[LOG_SIZE])
        if self._now_s - self.seen_s > GAP_S or shift > 0.5:
            self.doubted_s = self._now_s
        if not weak and self.grip >= HOME_GRIP:
            self._home = pose
        self.untrained |= self.grip < FRESH_GRIP or shift > 0.08
        if not self.gripped or (shift > 0.3 and not weak):
            self._restart(pose)
            if 0 < (gap_s := self._now_s - self.detected_s) <= PACE_S and face.box.size < PACED_PX:
                self._state[:2, kalman.RATE] = (pose - self._detected_pose)[:2] / gap_s
        elif not weak:
            for axis, sd in enumerate(DETECTION_SD * _units(pose)):
                kalman.correct(self._state, axis, pose[axis], sd * sd)
            self._vouched_s = self._now_s
            self._place()
        self.face, self.grip, self.eye_distance_px = face, 1.0, face.eye_distance_px
        self.detected_s = self.sought_s = self._now_s
        self._detected_pose = pose
        self.moved = self.moved or (not weak and self._stillness.broken(grey, self._pose))

    def settle(self) -> None:
        """Decide, with all of this frame's evidence in, whether the face is in view."""
        self.visible = self.grip >= (LONE_GRIP if self.missed else MIN_GRIP)
        if self.visible:
            self.seen_s = self._now_s

    def hold(self, centre: complex) -> None:
        """Model fusion has found it here, where the RVM and the detector could not."""
        self._pose[:2], self._state[:2, kalman.RATE] = (centre.real, centre.imag), 0
        self._pose[LOG_SIZE] = self._detected_pose[LOG_SIZE]
        self._place()
        self.visible, self.seen_s, self.jolted_s = True, self._now_s, self._now_s

    def release(self) -> None:
        """Another track has the better claim to this face."""
        self._expert, self.grip, self.face = self._expert if self.fixture else None, 0.0, None

    def train(self, grey: Image) -> None:
        self._expert = expert.train(grey, self._pose)
        self.untrained, self.trained_s, self._expert_grip = False, self._now_s, 1.0

    def _restart(self, pose: Array) -> None:
        self._state = kalman.start(pose, DETECTION_SD * _units(pose), FIRST_RATE_SD * _units(pose))
        self._pose = self._state[:, kalman.VALUE]
        self._found_s = self._vouched_s = self._now_s
        self.untrained = True
        self._place()

    def _place(self) -> None:
        x, y, log_size, _ = self._pose.tolist()
        size = math.exp(log_size)
        self.box = Box.around(complex(x, y), size * WIDTH_IN_SIZES, size / WIDTH_IN_SIZES)


def _pose_of(face: Face) -> Array:
    centre = face.box.centre
    size = max(face.box.w / WIDTH_IN_SIZES, face.box.h * WIDTH_IN_SIZES)
    return np.array([centre.real, centre.imag, math.log(size), _limited(face.roll)])


def _limited(roll: float) -> float:
    return min(max(roll, -MAX_ROLL), MAX_ROLL)


def _units(pose: Array) -> Array:
    size = math.exp(pose[LOG_SIZE])
    return np.array([size, size, 1, 1])
