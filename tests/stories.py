"""Playing composed scenes through the pipeline, with no files and no waiting."""

from unittest.mock import patch

import cv2
import numpy as np

from edge.assembly import assemble_sight
from edge.capture.frame import Frame
from edge.config import Config
from edge.demo import scene
from edge.detect.faces import FaceDetector
from edge.geometry import fitted, resized
from edge.pipeline import Pipeline
from edge.recognize.chips import View
from edge.recognize.embedder import Embedder
from edge.recognize.gallery import Person
from edge.recognize.memory import Memory
from edge.recognize.recognizer import Recognizer

ADA, STRANGER = scene.COLLINS, scene.HOPPER
RED, GREEN = ((50, 50, 190), (90, 60, 40)), ((60, 150, 60), (170, 190, 200))


def spy(kind, method):
    return patch.object(kind, method, autospec=True, side_effect=getattr(kind, method))


def frame_of(image, index=0, fps=15):
    size = image.shape[1::-1]
    grey = resized(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), fitted(*size, (320, 240)))
    return Frame(index, index / fps, 1.8e9 + index / fps, grey, size, lambda: image)


def memory_of(pack, **portraits):
    detector, embed, views = FaceDetector(pack), Embedder(pack), {}
    for name, path in portraits.items():
        image = cv2.imread(str(path))
        face = detector.inspect(image, detector.scan(image, 0.5)[0].box)
        views[Person.named(name)] = np.array([embed.variants(View(image, face.points))])
    return Memory(views, embed)


class Story:
    """Ada is enrolled, unless another memory is given."""

    def __init__(self, pack, memory=None, **settings):
        config = Config(node="hall", **settings)
        recognizer = Recognizer(Embedder(pack), pack.detector, memory or memory_of(pack, Ada=ADA))
        self.pipeline = Pipeline(config, assemble_sight(config, pack), recognizer)
        self.frames, self.results, self._filmed = [], [], 0

    def play(self, walks, duration_s, fps=15, size=(160, 120), edit=lambda image, time_s: image):
        """`edit` may drop a frame, by returning None."""
        for image in scene.pictures(walks, duration_s, size, fps):
            index, self._filmed = self._filmed, self._filmed + 1
            if (image := edit(image, index / fps)) is None:
                continue
            self.frames.append(frame_of(image, index, fps))
            self.results.append(self.pipeline.step(self.frames[-1]))
        return self

    @property
    def events(self):
        return [event for result in self.results for event in result.events]

    @property
    def told(self):
        return [(event.type, event.name) for event in self.events]
