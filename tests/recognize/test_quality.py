import cv2
import numpy as np
import pytest

from edge.detect.faces import FaceDetector
from edge.recognize.chips import View
from edge.recognize.embedder import Embedder
from edge.recognize.quality import Quality, Signs
from edge.recognize.reasons import flaw_of
from tests.stories import ADA


def spoilt(view):
    """Views by the flaw that they should be found to have."""
    image, points = view.distant()
    tiny = cv2.resize(image, None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA)
    aside = points + np.array([0, 0, 0.5, 0, 0]) * abs(points[1] - points[0])
    noise = np.random.default_rng(0).integers(0, 7, image.shape, "u1")
    return {
        None: View(image, points),
        "too small": View(tiny, 0.7 * points),
        "blurred": View(cv2.GaussianBlur(image, (0, 0), 2.2), points),
        "too dark": View(image // 24 + noise, points),
        "turned": View(image, aside),
    }


@pytest.fixture
def views(pack):
    image, detector = cv2.imread(str(ADA)), FaceDetector(pack)
    return spoilt(View(image, detector.inspect(image, detector.scan(image, 0.5)[0].box).points))


def test_each_flaw_is_told_by_its_name(pack, views):
    for flaw, view in views.items():
        assert flaw_of(Signs.of(view, 0.95), pack.detector) == flaw


def test_a_flawed_view_is_predicted_to_lie_further_from_its_owner(pack, views):
    embedder = Embedder(pack)
    distances = {
        flaw: embedder.quality.distance(Signs.of(view, 0.93), np.linalg.norm(embedder.raw(view)))
        for flaw, view in views.items()
    }
    assert min(distances, key=distances.get) is None


def test_without_a_predictor_all_views_weigh_alike(views):
    assert len({Quality(b"").distance(Signs.of(view, 0.9)) for view in views.values()}) == 1
