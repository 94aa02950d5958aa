"""The face tracks of one camera: following, assignment of detections, birth and death."""

import math
from itertools import combinations

from edge.capture.frame import Frame
from edge.detect.faces import Face
from edge.nets.cards import DetectorCard
from edge.track.looks import hues, look_of, recalled
from edge.track.rescue import Rescue
from edge.track.track import Track

CONFIRM_HITS = 2
TENTATIVE_S = 0.4  # a tentative track ends after this long without the detector's agreement
MAX_TRACKS = 64
TRAININGS_A_FRAME, RESCUES_A_FRAME = 4, 2
ALONE_SIZES = 2.0
# How far from its track a face may be found, in face sizes, and how that grows while it is unseen.
REACH_SIZES, REACH_SIZES_A_SECOND, MAX_REACH_SIZES = 1.0, 12.0, 4.0
MAX_SIZE_RATIO = 1.8
TOUCHING_COVER, MERGED_COVER = 0.25, 0.65
MAX_RIVALS = 3  # the nearest tracks, whose looks are compared with a face that any of them may own
RECALL_SHARE = 1.2  # of a track's reach: so much further from it may a face be that it recalls
COLOUR_SHARE = 3.0  # of that, for each unit by which its colours fit better than its rivals'
# A poster's track waits this long while something hides it, and this near its place, so that the
# poster never takes over the track of somebody who stood in front.
FIXTURE_WAIT_S, FIXTURE_REACH_SIZES = 600.0, 0.2


class Tracker:
    def __init__(self, scores: DetectorCard, left_after_s: float) -> None:
        self.tracks: list[Track] = []
        self._scores, self._left_after_s = scores, left_after_s

    def follow(self, frame: Frame) -> None:
        """Carry the tracks into a new frame, and drop those that have ended."""
        for track in self.tracks:
            track.follow(frame.grey, frame.time_s)
        self.tracks = [track for track in self.tracks if not self._expired(track, frame.time_s)]

    def update(self, frame: Frame, faces: list[Face], sought: list[Track]) -> None:
        """Take the detector's faces; `sought` are the tracks that it was asked about."""
        for track in sought:
            track.miss()  # unless a face is assigned to it below
        if faces:
            self._take(frame, faces)
        if len(self.tracks) > 1:
            self._separate(frame.time_s)
        for track in self.tracks:
            track.settle()
        if faces:
            self._learn(frame)
        self._rescue(frame)

    def _take(self, frame: Frame, faces: list[Face]) -> None:
        for face in self._assign(frame, faces):
            if face.score >= self._scores.start_score and len(self.tracks) < MAX_TRACKS:
                self.tracks.append(Track(face, frame.grey, frame.time_s))
        for track in self.tracks:
            if track.face and not track.confirmed:
                track.hits += track.face.score >= self._scores.confirm_score
                sure = track.face.score >= self._scores.sure_score
                track.confirmed = sure or track.hits >= CONFIRM_HITS

    def _learn(self, frame: Frame) -> None:
        """Only a face that the detector has just seen is learnt, and only a few in one frame."""
        for track in self.tracks:
            if (
                track.face
                and track.doubted_s < frame.time_s
                and track.face.score >= self._scores.start_score
            ):
                track.looks.append((frame.grey, track.face.points))
                track.rescue = Rescue(frame, track.box, frame.time_s - track.born_s)
        waiting = [track for track in self.tracks if track.face and track.untrained]
        for track in sorted(waiting, key=lambda track: track.trained_s)[:TRAININGS_A_FRAME]:
            track.train(frame.grey)

    def _rescue(self, frame: Frame) -> None:
        """Not beside another face, to which model fusion might take."""
        lost = [t for t in self.tracks if t.rescue and t.confirmed and t.moved and not t.visible]
        for track in lost[:RESCUES_A_FRAME]:
            assert track.rescue
            centre = track.rescue.find(frame, track.box.centre) if self._alone(track) else None
            if centre is not None:
                track.hold(centre)

    def _alone(self, track: Track) -> bool:
        return all(
            other is track
            or abs(other.box.centre - track.box.centre)
            > ALONE_SIZES * max(other.box.size, track.box.size)
            for other in self.tracks
        )

    def _expired(self, track: Track, now_s: float) -> bool:
        if track.confirmed:
            wait_s = FIXTURE_WAIT_S if track.fixture else self._left_after_s
            return not track.visible and now_s - track.seen_s >= wait_s
        return track.sought_s - track.detected_s > TENTATIVE_S

    def _assign(self, frame: Frame, faces: list[Face]) -> list[Face]:
        """Pair faces with tracks, the closest first, and return the faces left over."""
        costs = sorted(
            (cost, f, t) for f, face in enumerate(faces) for cost, t in self._claims(frame, face)
        )
        free = dict(enumerate(faces))
        for _, f, t in costs:
            if f in free and self.tracks[t].face is None:
                face = free.pop(f)
                self.tracks[t].detect(face, frame.grey, weak=face.score < self._scores.start_score)
        return list(free.values())

    def _claims(self, frame: Frame, face: Face) -> list[tuple[float, int]]:
        """The cost and index of each track that may own a face. Where a track has been lost beside
        another, the attractor network and the colours have a say."""
        strong = face.score >= self._scores.start_score  # a weak one finds no lost track
        costs = (
            (_cost(track, face, frame.time_s), t)
            for t, track in enumerate(self.tracks)
            if strong or track.gripped
        )
        claims = sorted(claim for claim in costs if claim[0] < math.inf)
        bonus = {t: RECALL_SHARE * _reach(self.tracks[t], frame.time_s) for _, t in claims}
        near = [t for cost, t in claims[:MAX_RIVALS] if cost - bonus[t] < claims[0][0]]
        rivals = [t for t in near if self.tracks[t].looks]
        if len(rivals) < 2:
            return claims
        known = [[look_of(*look) for look in self.tracks[t].looks] for t in rivals]
        winner = recalled(look_of(frame.grey, face.points), known)
        favoured = None if winner is None else rivals[winner]
        sightings = [seen for t in rivals if (seen := self.tracks[t].rescue)]
        tints = dict(zip(rivals, hues(frame.colour, face.box, sightings), strict=True))
        favour = {t: (t == favoured) + COLOUR_SHARE * tints.get(t, 0) for _, t in claims}
        return [(cost - bonus[t] * favour[t], t) for cost, t in claims]

    def _separate(self, now_s: float) -> None:
        """Faces that touch may swap tracks, and two tracks never share one face."""
        for a, b in combinations([track for track in self.tracks if track.gripped], 2):
            cover = a.box.cover(b.box)
            if cover > TOUCHING_COVER and a.confirmed and b.confirmed:
                a.doubted_s = b.doubted_s = now_s
            if cover > MERGED_COVER:
                min(a, b, key=lambda track: (track.at_home, track.detected_s, track.grip)).release()


def _reach(track: Track, now_s: float) -> float:
    unseen_s = now_s - track.seen_s
    if track.fixture and unseen_s > TENTATIVE_S:
        return FIXTURE_REACH_SIZES
    reach = min(REACH_SIZES + REACH_SIZES_A_SECOND * unseen_s, MAX_REACH_SIZES)
    return reach / 2 if track.gripped else reach


def _cost(track: Track, face: Face, now_s: float) -> float:
    box = track.box
    # Whatever hid it may have dragged its expert away from where it was last detected.
    places = [box, track.rescue.box] if track.missed and track.rescue else [box]
    distance = min(abs(face.box.centre - each.centre) for each in places)
    distance /= max(box.size, face.box.size)
    growth = abs(math.log(face.box.size / box.size))
    if distance > _reach(track, now_s) or (growth > math.log(MAX_SIZE_RATIO) and distance > 0.4):
        return math.inf
    absence = 0 if track.fixture else min(now_s - track.seen_s, 0.3)
    return distance + growth + absence + 0.3 * (not track.confirmed)
