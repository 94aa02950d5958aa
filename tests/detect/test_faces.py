import cv2
import numpy as np
import pytest

from edge.demo import scene
from edge.detect.faces import FaceDetector
from edge.detect.masks import Masks
from edge.detect.motion import MotionGate
from edge.geometry import Box
from tests.stories import ADA, STRANGER


def still(portrait, eyes_px):
    walk = scene.Walk(portrait, 0, 1, 0.5 + 0.5j, 0.5 + 0.5j, (eyes_px, eyes_px), sway=0)
    return next(scene.pictures([walk], 1, (320, 240), 1))


@pytest.mark.parametrize("portrait", [ADA, STRANGER], ids=lambda path: path.stem)
@pytest.mark.parametrize("eyes_px", [6, 12, 24, 36, 48, 72])
def test_one_face_is_found_once_at_any_size(pack, portrait, eyes_px):
    detector, image = FaceDetector(pack), still(portrait, eyes_px)
    (face,) = detector.scan(image, pack.detector.start_score)
    close = detector.inspect(image, face.box)
    assert abs(close.box.centre - (160 + 120j)) < 0.35 * eyes_px
    assert close.eye_distance_px == pytest.approx(eyes_px, rel=0.15)


def test_a_close_look_measures_a_lean(bundled):
    detector, image = FaceDetector(bundled), still(ADA, 20)
    box = detector.scan(image, 0.5)[0].box
    leaning = cv2.warpAffine(image, cv2.getRotationMatrix2D((160, 120), -40, 1), (320, 240))
    upright, turned = detector.inspect(image, box), detector.inspect(leaning, box, roll=0.5)
    assert np.degrees(turned.roll - upright.roll) == pytest.approx(40, abs=6)


def test_the_gate_ignores_noise_and_tracked_motion_but_not_a_newcomer():
    rng, gate = np.random.default_rng(0), MotionGate(Masks([], (320, 240)), 1.6)

    def picture(*boxes):
        grey = rng.normal(100, 6, (240, 320)).astype("u1")
        for box in boxes:
            cv2.rectangle(grey, box, 130, cv2.FILLED)
        return grey

    gate.settle(picture())
    assert not gate.unexplained(picture(), [])
    assert not gate.unexplained(picture((50, 50, 30, 30)), [Box(50, 50, 30, 30)])
    assert gate.unexplained(picture((50, 50, 30, 30), (200, 90, 10, 12)), [Box(50, 50, 30, 30)])
