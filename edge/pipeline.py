"""The whole job for one frame. It does no input or output, and its only clock is the frames'."""

from collections.abc import Sequence
from typing import NamedTuple

from edge.capture.frame import Frame
from edge.config import Config
from edge.detect.faces import FaceDetector
from edge.detect.scheduler import Scheduler
from edge.events import Event, Presence
from edge.geometry import Box
from edge.recognize.identity import Lesson
from edge.recognize.memory import Memory
from edge.recognize.reasons import Reason
from edge.recognize.recognizer import Recognizer
from edge.track.track import Track
from edge.track.tracker import Tracker
from edge.visits import Visits


class Sighting(NamedTuple):
    track: int
    box: Box  # in source pixels
    name: str | None
    unknown: bool
    reason: Reason | None = None  # why it has no name
    eye_distance_px: float = 0.0  # in source pixels
    doubted_s: float = 0.0  # when the track may last have passed to another face


class Result(NamedTuple):
    events: list[Event]
    presence: Presence
    sightings: list[Sighting]
    lessons: Sequence[Lesson] = ()


class Pipeline:
    def __init__(
        self, config: Config, detector: FaceDetector, recognizer: Recognizer | None
    ) -> None:
        self._scheduler = Scheduler(detector)
        self._tracker = Tracker(detector.card, config.left_after_s)
        self._recognizer = recognizer
        self._visits = Visits(config.node)
        self._lessons: list[Lesson] = []

    def step(self, frame: Frame) -> Result:
        tracker, recognizer, visits = self._tracker, self._recognizer, self._visits
        if visits.frame and visits.frame.full_size != frame.full_size:
            self._end_all("source_changed")
        visits.frame = frame
        for track in tracker.follow(frame):
            self._end(track, "lost")
        wanted = recognizer.wanted(frame, tracker.tracks) if recognizer else []
        faces, sought = self._scheduler.find(frame, tracker.tracks, wanted)
        tracker.update(frame, faces, sought)
        visits.admit(tracker.tracks)
        for verdict in recognizer.observe(frame, tracker.tracks) if recognizer else ():
            if verdict.kind == "replaced":
                tracker.tracks.remove(verdict.track)
                self._end(verdict.track, "replaced")
            else:
                visits.record(verdict)
        shown = [track for track in tracker.tracks if track.confirmed and track.visible]
        return self._result([self._sighting(track, frame.zoom) for track in shown])

    def remember(self, memory: Memory) -> None:
        """Change to another gallery. What follows from that is in the next result."""
        if self._recognizer:
            for verdict in self._recognizer.remember(memory, self._tracker.tracks):
                self._visits.record(verdict)

    def interrupt(self, reason: str) -> Result:
        """End every track, because the frames have stopped. More may follow."""
        self._end_all(reason)
        return self._result([])

    def _end_all(self, reason: str) -> None:
        for track in self._tracker.end_all():
            self._end(track, reason)
        self._scheduler.reset()

    def _end(self, track: Track, reason: str) -> None:
        self._visits.leave(track, reason)
        if self._recognizer:
            self._lessons += self._recognizer.part(track)

    def _sighting(self, track: Track, zoom: float) -> Sighting:
        name, unknown = self._visits.label(track)
        reason: Reason | None = None
        if not track.moved:
            reason = "has not moved"
        elif not name:
            reason = self._recognizer.reason(track) if self._recognizer else "recognition off"
        box, eyes_px = track.box.scaled(zoom, zoom), track.eye_distance_px * zoom
        doubted_s = max(track.doubted_s, track.jolted_s)
        return Sighting(track.id, box, name, unknown, reason, eyes_px, doubted_s)

    def _result(self, sightings: list[Sighting]) -> Result:
        lessons, self._lessons = self._lessons, []
        return Result(self._visits.take_events(), self._visits.presence, sightings, lessons)
