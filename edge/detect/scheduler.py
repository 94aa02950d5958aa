"""When and where the face detector runs. On most frames it does not."""

import math
from typing import NamedTuple

from edge.capture.frame import Frame
from edge.detect.faces import Face, FaceDetector, distinct
from edge.detect.far import FarSearch
from edge.detect.masks import Masks
from edge.detect.motion import MotionGate
from edge.geometry import Box, Warp, resized
from edge.track.track import Track

# Seconds between scans of the whole frame.
SCAN_SOONEST_S = 0.06  # when motion begins or a face is lost; the wait grows while none turns up
SCAN_BACKOFF = 1.5
SCAN_EMPTY_S = 0.25  # the longest, with motion and nobody in view
SCAN_BUSY_S = 0.5  # the longest, with motion beside the faces in view
SCAN_AIDED_S = 1.0  # the same, if the person detector watches for newcomers too
SCAN_PANNING_S, PANNING_SHARE = 1.25, 0.08  # the same, if so much moves that it is the camera
SCAN_STILL_S = 5.0  # with no motion
FINE_EMPTY_S, FINE_BUSY_SCANS = 0.5, 5  # between the scans at full analysis size
HINT_REST_S = 2.0
WINDOWED_S = 3.0  # for so long after one of those, a scan may cover only what has moved
HALVED_FROM_PX = 240  # smaller frames are always scanned whole
# A half-size scan is not trusted with a new face, or a lost track, smaller than these.
SMALL_FACE_PX, SMALL_TRACK_PX = 24, 28
# Seconds between close looks at one track.
LOOK_URGENT_S, LOOK_ROUTINE_S = 0.06, 0.33
LOOK_STILL_S = 0.5  # for a lost face, while nothing has moved since a scan missed it
# The longer the detector has agreed with the expert, the longer it is left alone.
TRUST_SHARE, LOOK_TRUSTED_S = 0.5, 1.5
SLIPPING_GRIP, FIRM_GRIP = 0.75, 0.85
HIDDEN_FIXTURE_S = 1.0
MAX_CANDIDATES = 32  # new faces taken from one scan
SAME_FACE_IOU = 0.4
TRACK_REACH = 1.6  # hair and chin move with a face


class Findings(NamedTuple):
    faces: list[Face]  # in analysis pixels
    sought: list[Track]  # the tracks that got a close look


class Scheduler:
    def __init__(self, detector: FaceDetector, *, aided: bool) -> None:
        self._busy_s = SCAN_AIDED_S if aided else SCAN_BUSY_S
        self._detector, self._card = detector, detector.card
        self._far = FarSearch(detector)
        self.ease = 1

    def reset(self, masks: Masks) -> None:
        """Forget the scene."""
        self._gate = MotionGate(masks, TRACK_REACH)
        self._scanned_s = self._fine_s = self._gated_s = -math.inf
        self._wait_s = SCAN_SOONEST_S
        self._in_view, self._hint_paid = 0, False
        self._still = False  # has nothing but the faces in view moved since the last scan?

    def hurry(self) -> None:
        """Somebody has come: scan soon, and at full size."""
        self._wait_s, self._fine_s = 0, -math.inf

    def find(self, frame: Frame, tracks: list[Track], wanted: list[Track]) -> Findings:
        """`wanted` holds the tracks that recognition needs a view of."""
        confirmed = [track for track in tracks if track.confirmed]
        sought = [t for t in confirmed if t in wanted or self._look_due(t, frame.time_s)]
        looks = {track: self._validate(frame, track) for track in sought}
        faces = [face for face in looks.values() if face]
        # Where the detector and the expert disagree, the face may have got away from its track.
        agreed = [t for t in confirmed if t.gripped and not t.missed]
        held = [face.box for face in faces] + [t.box for t in agreed if t not in looks]
        if self._scan_due(frame, held, pending=len(confirmed) < len(tracks)):
            faces += self._scan(frame, tracks, held)
            sought += [track for track in tracks if not track.confirmed]
        return Findings(distinct(faces), sought)

    def _look_due(self, track: Track, now_s: float) -> bool:
        waited_s = now_s - track.sought_s
        if track.grip >= SLIPPING_GRIP:
            trusted_s = min(TRUST_SHARE * track.vouched_for_s, LOOK_TRUSTED_S) * (not track.missed)
            firm = track.grip >= FIRM_GRIP
            return waited_s >= max(LOOK_ROUTINE_S, trusted_s * (1 if firm else 0.5))
        if track.fixture and now_s - track.seen_s > HIDDEN_FIXTURE_S:
            return False  # a scan will find it
        if self._still and track.missed and track.seen_s < self._scanned_s:
            return waited_s >= LOOK_STILL_S
        just_lost = not track.gripped and track.sought_s <= track.seen_s
        return just_lost or waited_s >= LOOK_URGENT_S

    def _validate(self, frame: Frame, track: Track) -> Face | None:
        """A weak score is enough to keep a face that the expert holds, but not to find one.
        After a look in vain it needs more still, since each further one may meet clutter."""
        face = self._look(frame, track.box, track.roll)
        least = self._card.confirm_score if track.missed else self._card.start_score
        enough = face and (track.established or face.score >= least)
        return face if enough else None

    def _scan(self, frame: Frame, tracks: list[Track], held: list[Box]) -> list[Face]:
        """Faces that no track holds, each with the lower score of the scan and a close look."""
        shaky = [track.box for track in tracks if not (track.established or track.fixture)]
        if max(frame.size) < HALVED_FROM_PX:
            fresh = self._scan_whole(frame, held, shrink=1)
        elif frame.time_s - self._fine_s < WINDOWED_S and (window := self._gate.window(shaky)):
            found = self._detector.scan(window.part_of(frame.colour), self._card.keep_score)
            fresh = _unheld([face.warped(Warp(1, window.corner)) for face in found], held)
        else:
            fresh = self._scan_by_turns(frame, held, shaky)
        if far := _unheld(self._far.find(frame, self._gate.changed), held):
            fresh = distinct(fresh + far)
        return [
            close._replace(score=min(face.score, close.score))
            for face in fresh[:MAX_CANDIDATES]
            if face.score >= self._card.start_score
            and (close := self._look(frame, face.box, face.roll))
        ]

    def _scan_by_turns(self, frame: Frame, held: list[Box], shaky: list[Box]) -> list[Face]:
        """Most scans are at half size, for a quarter of the cost. That shows every face that could
        be named, and hints at smaller ones."""
        waited_s = frame.time_s - self._fine_s
        due_s = FINE_BUSY_SCANS * max(self._busy_s, self._wait_s) if held else FINE_EMPTY_S
        if waited_s < due_s and all(box.size >= SMALL_TRACK_PX for box in shaky):
            fresh = self._scan_whole(frame, held, shrink=2)
            # A hint that has just come to nothing is most likely the same clutter again.
            heeded = not held or waited_s >= HINT_REST_S or self._hint_paid
            if not (heeded and any(face.box.size < SMALL_FACE_PX for face in fresh)):
                return fresh
        fresh, self._fine_s = self._scan_whole(frame, held, shrink=1), frame.time_s
        self._hint_paid = any(face.score >= self._card.start_score for face in fresh)
        return fresh

    def _scan_whole(self, frame: Frame, held: list[Box], shrink: int) -> list[Face]:
        width, height = frame.size
        image = resized(frame.colour, (max(width // shrink, 1), max(height // shrink, 1)))
        scanned = self._detector.scan(image, self._card.keep_score, pyramid=shrink == 1 or not held)
        return _unheld([face.warped(Warp(shrink, 0)) for face in scanned], held)

    def _look(self, frame: Frame, box: Box, roll: float) -> Face | None:
        """Close looks use the full-size picture, which has the most detail."""
        zoom = frame.zoom
        seen = self._detector.inspect(frame.full, box.scaled(zoom, zoom), roll)
        return seen and seen.warped(Warp(1 / zoom, 0))

    def _scan_due(self, frame: Frame, held: list[Box], pending: bool) -> bool:
        if len(held) < self._in_view:
            self._wait_s = 0
        self._in_view = len(held)
        waited_s = (frame.time_s - self._scanned_s) / self.ease
        if waited_s < self._wait_s:
            return False
        if self._still and not (held or pending) and frame.time_s - self._gated_s < SCAN_SOONEST_S:
            return False
        self._still, self._gated_s = not self._gate.unexplained(frame.grey, held), frame.time_s
        if self._still and not pending:
            self._wait_s = SCAN_SOONEST_S
            if waited_s < SCAN_STILL_S:
                return False
        else:
            longer_s = max(self._wait_s * SCAN_BACKOFF, SCAN_SOONEST_S)
            panning = self._gate.changed.mean() > PANNING_SHARE
            busy_s = SCAN_PANNING_S if panning else self._busy_s
            self._wait_s = min(longer_s, busy_s if held else SCAN_EMPTY_S)
        self._gate.settle(frame.grey)
        self._scanned_s = frame.time_s
        return True


def _unheld(faces: list[Face], held: list[Box]) -> list[Face]:
    return [face for face in faces if all(face.box.iou(box) < SAME_FACE_IOU for box in held)]
