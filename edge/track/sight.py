"""The faces and the bodies in view: each kind's detector, feeding its tracker."""

from collections.abc import Mapping

from edge.capture.frame import Frame
from edge.config import Config
from edge.count.shapes import parse
from edge.detect.faces import FaceDetector
from edge.detect.given import GivenDetections
from edge.detect.masks import Masks
from edge.detect.scheduler import Scheduler
from edge.detect.sweeps import Sweeps
from edge.track.bodies import BodyTracker
from edge.track.body import Body
from edge.track.clothes import BodyEmbedder
from edge.track.track import Track
from edge.track.tracker import Tracker


class Sight:
    def __init__(
        self,
        config: Config,
        detector: FaceDetector,
        people: tuple[Sweeps | GivenDetections, BodyEmbedder] | None,
    ) -> None:
        self._scheduler = Scheduler(detector, aided=people is not None)
        self._faces = Tracker(detector.card, config.left_after_s)
        self._finder = people[0] if people else None
        self._bodies = people and BodyTracker(people[0].scores, people[1], config.left_after_s)
        self._shapes = parse("mask", config.masks)
        self._masks: Masks | None = None
        self._new_face = False

    @property
    def faces(self) -> list[Track]:
        return self._faces.tracks

    @property
    def bodies(self) -> list[Body]:
        return self._bodies.bodies if self._bodies else []

    def reset(self) -> None:
        """Forget the scene."""
        self.faces.clear()
        self.bodies.clear()
        self._masks = None

    def mask(self, config: Config) -> None:
        if (shapes := parse("mask", config.masks)) != self._shapes:
            self._shapes, self._masks = shapes, None

    def ease(self, factor: int) -> None:
        """Wait this many times as long between the detectors' scans."""
        self._scheduler.ease = factor
        if isinstance(self._finder, Sweeps):
            self._finder.ease = factor

    def drop(self, face: Track | None, body: Body | None) -> None:
        if face in self.faces:
            self.faces.remove(face)
        if body in self.bodies:
            self.bodies.remove(body)

    def follow_faces(self, frame: Frame) -> None:
        if self._masks is None:
            self._masks = Masks(self._shapes, frame.size)
            self._scheduler.reset(self._masks)
            if self._finder:
                self._finder.reset(self._masks)
        self._faces.follow(frame)

    def find_faces(self, frame: Frame, wanted: list[Track]) -> None:
        """`wanted` holds the faces that recognition needs a view of."""
        assert self._masks
        found, sought = self._scheduler.find(frame, self.faces, wanted)
        known = sum(face.confirmed for face in self.faces) if found else 0
        self._faces.update(frame, [f for f in found if not self._masks.hides_face(f.box)], sought)
        self._new_face = bool(found) and sum(face.confirmed for face in self.faces) > known
        for face in self.faces if self._shapes else ():
            face.visible = face.visible and not self._masks.hides_face(face.box)

    def find_bodies(self, frame: Frame, faces: Mapping[Body, complex]) -> None:
        if not (self._finder and self._bodies and self._masks):
            return
        hides = self._masks.hides_body
        figures = self._finder.find(frame, self.bodies, now=self._new_face)
        self._bodies.update(frame, figures and [f for f in figures if not hides(f.box)], faces)
        for body in self.bodies:
            body.visible = body.visible and not hides(body.box)
            if faces and body.born_s == frame.time_s and not self._new_face:
                self._scheduler.hurry()
