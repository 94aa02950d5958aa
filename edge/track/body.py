"""One body over time.

It is tentative until the detector has agreed often enough. It is visible while the detector, its
patch or its face holds it, and ends when it has been unseen for too long.
"""

import math

import numpy as np

from edge.arrays import Array, Image
from edge.detect.people import Figure
from edge.geometry import Box
from edge.track import kalman, patches
from edge.track.clothes import Clothes
from edge.track.patches import X, Y
from edge.track.stillness import Stillness

# By axis; x and y are in body heights. The detector's error, a newcomer's likely rates, how much
# the rates change in a second, and how long they last unseen.
DETECTION_SD = np.array([0.04, 0.055, 0.25, 0.1])
FIRST_RATE_SD = np.array([1.0, 0.4, 0.2, 0.2])
AGITATION = np.array([0.45, 0.22, 0.3, 0.25])
RATE_MEMORY_S = np.array([4.0, 1.3, 0.3, 0.6])
LOOSENED_SD = np.array([0.3, 0.3, 0.6, 0.4])
PATCH_SD, FACE_SD = 0.08, 0.05  # in body heights
WEAK_LOOSENESS = 0.7  # what a weak detection adds to the error, as a share
MISSHAPEN_WEIGHT = 0.12  # a box of a surprising size is of half a body, or of two
# The patch's least grip: to carry a body, to add to a detection, and once the detector has missed.
MIN_GRIP, HELPING_GRIP, LONE_GRIP = 0.47, 0.65, 0.72
STILL_GRIP, STILL_AFTER_S = 0.88, 0.6  # after so long, a patch that has strayed is on the wall
# Without the detector, a body is held for as long again as it was detected, within these limits.
MIN_HOLD_S, MAX_HOLD_S = 0.3, 3.0
GAP_S = 0.33  # after so long unseen, the body that is found may be somebody else's
FIXTURE_S, LIVING_HITS = 2.0, 3
PLAIN_WIDTHS, CROWDED_PLAIN_WIDTHS = 0.35, 1.0  # a shift that shows it alive


class Body:
    def __init__(self, figure: Figure, clothes: Clothes, grey: Image, now_s: float) -> None:
        self._hits = 1
        self.confirmed = False
        self.moved = False  # a mannequin never does
        self.visible = True
        self.crowded = False  # another body overlaps it
        self.grip = 1.0
        self.figure: Figure | None = figure  # only on the frames where the detector saw it
        self.seen_s = self.detected_s = self.sought_s = self.born_s = self._now_s = now_s
        self.doubted_s = -math.inf  # when it may last have passed to somebody else
        self.confused_s = -math.inf  # when not even its clothes could settle that
        self.clothes = clothes
        pose = pose_of(figure.box)
        self.state = kalman.start(pose, DETECTION_SD * units(pose), FIRST_RATE_SD * units(pose))
        self._patch = patches.sample(grey, self.state, 0)
        self._from_face: complex | None = None
        self._stillness = Stillness(grey, _trunk(figure.box))
        self.box = figure.box

    @property
    def led(self) -> bool:
        """Does it follow its face?"""
        return self._from_face is not None

    @property
    def fixture(self) -> bool:
        return self.confirmed and not self.moved and self.seen_s - self.born_s >= FIXTURE_S

    @property
    def missed(self) -> bool:
        return self.sought_s > self.detected_s

    @property
    def speed(self) -> float:
        """In body heights a second."""
        return math.hypot(*self.state[:2, kalman.RATE].tolist()) / self.box.h

    def predict(self, now_s: float) -> None:
        patches.coast(self.state, now_s - self._now_s, AGITATION, RATE_MEMORY_S)
        self._now_s, self.figure = now_s, None
        self._place()

    def detect(self, figure: Figure, grey: Image, *, weak: bool) -> None:
        pose, led = pose_of(figure.box), self.led
        if self._now_s - self.seen_s > GAP_S:
            self.doubted_s = self._now_s
        if self.visible:
            x, y, grip = patches.find(grey, self.state, self._patch)
            if grip >= HELPING_GRIP:
                self._move(complex(x, y), PATCH_SD)
        values, variances = self.state[2:, kalman.VALUE], self.state[2:, kalman.VALUE_VAR]
        surprise = ((pose[2:] - values) ** 2 / (variances + DETECTION_SD[2:] ** 2)).sum()
        _correct(
            self.state,
            pose,
            (1 + WEAK_LOOSENESS * weak) * math.sqrt(1 + MISSHAPEN_WEIGHT * surprise),
        )
        self._place()
        self._patch, self._from_face = patches.sample(grey, self.state, 0), None
        self.figure, self.grip, self.visible = figure, 1.0, True
        self.detected_s = self.sought_s = self.seen_s = self._now_s
        self._hits += not weak
        if self._hits >= LIVING_HITS and not (self.moved or weak or led):  # a face is surer
            plain = CROWDED_PLAIN_WIDTHS if self.crowded else PLAIN_WIDTHS
            self.moved = self._stillness.broken(grey, _trunk(figure.box), plain)

    def loosen(self) -> None:
        """It has been found far from its prediction, which is therefore worth little."""
        sd = LOOSENED_SD * units(self.state[:, kalman.VALUE])
        self.state[:, kalman.VALUE_VAR] += sd**2
        self.state[:2, kalman.RATE_VAR] += sd[:2] ** 2
        self.doubted_s = self._now_s

    def carry(self, grey: Image, face: complex | None) -> None:
        """Follow it without the detector: by its face if that is in view, else by its patch."""
        hold_s = min(MIN_HOLD_S + self.detected_s - self.born_s, MAX_HOLD_S)
        self.grip, sd = 0.0, PATCH_SD
        if not self.missed or self._now_s - self.detected_s <= hold_s:
            if face is not None and self._from_face is not None:
                centre, self.grip, sd = face + self._from_face, 1.0, FACE_SD
            elif not (self.missed and self.crowded):  # its patch would take to whoever hides it
                x, y, self.grip = patches.find(grey, self.state, self._patch)
                centre = complex(x, y)
        lone = STILL_GRIP if self._now_s - self.detected_s > STILL_AFTER_S else LONE_GRIP
        self.visible = self.grip >= (lone if self.missed else MIN_GRIP)
        if self.visible:
            self._move(centre, sd)
            self.seen_s = self._now_s

    def wear(self, face: complex | None) -> None:
        """Note where its face is now, if it is in view."""
        if face is None:
            self._from_face = None
        elif self._from_face is None and self.visible:
            self._from_face = self.box.centre - face

    def _move(self, centre: complex, sd: float) -> None:
        for axis, value in ((X, centre.real), (Y, centre.imag)):
            kalman.correct(self.state, axis, value, (sd * self.box.h) ** 2)
        self._place()

    def _place(self) -> None:
        x, y, log_width, log_height = self.state[:, kalman.VALUE].tolist()
        self.box = Box.around(complex(x, y), math.exp(log_width), math.exp(log_height))


def pose_of(box: Box) -> Array:
    return np.array([box.x + box.w / 2, box.y + box.h / 2, math.log(box.w), math.log(box.h)])


def units(pose: Array) -> Array:
    height = math.exp(pose[patches.LOG_HEIGHT])
    return np.array([height, height, 1, 1])


def _correct(state: Array, pose: Array, looseness: float) -> None:
    for axis, sd in enumerate((looseness * DETECTION_SD * units(pose)).tolist()):
        kalman.correct(state, axis, pose[axis], sd * sd)


def _trunk(box: Box) -> Array:
    """The square that shows whether it moves, as a face's pose."""
    size = min(box.w, 0.7 * box.h)
    return np.array([box.x + box.w / 2, box.y + max(0.3 * box.h, size / 2), math.log(size), 0.0])
