"""The bundled person detector, standing in for a dearer one between its sweeps of a busy scene."""

import math

import numpy as np

from edge.capture.frame import Frame
from edge.detect.people import Figure, PersonDetector
from edge.geometry import Box, ious

TURN_S = 0.4  # after each of the lead's sweeps
# Unless it finds this share of those who were last detected, it is blind to this scene, and rests.
FOUND_SHARE, FOUND_IOU, REST_S = 0.7, 0.15, 2.0


class Understudy:
    def __init__(self, lead: PersonDetector, bundled: PersonDetector) -> None:
        self._lead, self._bundled = lead, bundled
        self._led_s = self._failed_s = -math.inf

    def scan(self, frame: Frame, expected: list[Box]) -> list[Figure]:
        """The scores are on the lead's scale."""
        now_s = frame.time_s
        if expected and 0 <= now_s - self._led_s < TURN_S and abs(now_s - self._failed_s) >= REST_S:
            figures = self._bundled.scan(frame.colour)
            boxes = np.array([figure.box for figure in figures]).reshape(-1, 4)
            if (ious(np.array(expected), boxes) > FOUND_IOU).any(1).mean() >= FOUND_SHARE:
                scales = (*self._bundled.scores, 1), (*self._lead.scores, 1)
                return [Figure(box, float(np.interp(score, *scales))) for box, score in figures]
            self._failed_s = now_s
        self._led_s = now_s
        return self._lead.scan(frame.colour)
