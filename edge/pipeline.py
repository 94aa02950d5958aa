"""The whole job for one frame. It does no input or output, and its only clock is the frames'."""

from typing import NamedTuple

from edge.capture.frame import Frame
from edge.config import Config
from edge.detect.faces import FaceDetector
from edge.detect.scheduler import Scheduler
from edge.events import Event, Presence
from edge.geometry import Box
from edge.recognize.memory import Memory
from edge.recognize.recognizer import Recognizer
from edge.track.tracker import Tracker
from edge.visits import Visits


class Sighting(NamedTuple):
    track: int
    box: Box  # in source pixels
    name: str | None
    unknown: bool


class Result(NamedTuple):
    events: list[Event]
    presence: Presence
    sightings: list[Sighting]


class Pipeline:
    def __init__(
        self, config: Config, detector: FaceDetector, recognizer: Recognizer | None
    ) -> None:
        self._scheduler = Scheduler(detector)
        self._tracker = Tracker(detector.card, config.left_after_s)
        self._recognizer = recognizer
        self._visits = Visits(config.node)

    def step(self, frame: Frame) -> Result:
        tracker, recognizer, visits = self._tracker, self._recognizer, self._visits
        if visits.frame and visits.frame.full_size != frame.full_size:
            self._end_all("source_changed")
        visits.frame = frame
        for track in tracker.follow(frame):
            visits.leave(track, "lost")
        wanted = recognizer.wanted(frame, tracker.tracks) if recognizer else []
        faces, sought = self._scheduler.find(frame, tracker.tracks, wanted)
        tracker.update(frame, faces, sought)
        visits.admit(tracker.tracks)
        for verdict in recognizer.observe(frame, tracker.tracks) if recognizer else ():
            if verdict.kind == "replaced":
                tracker.tracks.remove(verdict.track)
            visits.record(verdict)
        return self._result(frame)

    def remember(self, memory: Memory) -> None:
        """Change to another gallery. What follows from that is in the next result."""
        if self._recognizer:
            for verdict in self._recognizer.remember(memory, self._tracker.tracks):
                self._visits.record(verdict)

    def interrupt(self, reason: str) -> Result:
        """End every track, because the frames have stopped. More may follow."""
        self._end_all(reason)
        return Result(self._visits.take_events(), self._visits.presence, [])

    def _end_all(self, reason: str) -> None:
        for track in self._tracker.end_all():
            self._visits.leave(track, reason)
        self._scheduler.reset()

    def _result(self, frame: Frame) -> Result:
        zoom = frame.zoom
        sightings = [
            Sighting(track.id, track.box.scaled(zoom, zoom), *self._visits.label(track))
            for track in self._tracker.tracks
            if track.confirmed and track.visible
        ]
        return Result(self._visits.take_events(), self._visits.presence, sightings)
