"""Naming the tracks of one camera."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from edge.capture.frame import Frame
from edge.nets.cards import DetectorCard
from edge.recognize.chips import MAX_TURN, MIN_CHIP_SPAN_PX, View
from edge.recognize.embedder import Embedder
from edge.recognize.gallery import Person
from edge.recognize.identity import BURST_GAP_S, Identity
from edge.recognize.memory import Memory
from edge.track.track import Track

CLEAR_TURN = 0.8
CLEAR_CHIP_SPAN_PX = 26  # 9.5 px between the eyes
VIEWS_A_FRAME = 3


class Verdict(NamedTuple):
    kind: Literal["identified", "unknown", "contradicted", "forgotten", "replaced"]
    track: Track
    person: Person | None = None
    confidence: float | None = None


class Recognizer:
    def __init__(self, embedder: Embedder, scores: DetectorCard, memory: Memory) -> None:
        self._identities: defaultdict[Track, Identity] = defaultdict(Identity)
        self._embed, self._scores, self._memory = embedder, scores, memory

    def wanted(self, frame: Frame, tracks: list[Track]) -> list[Track]:
        """The tracks that the detector should look at now, for a view."""
        eager = [
            track
            for track in tracks
            if track.confirmed
            and track.gripped
            and track.box.size * frame.zoom >= 0.8 * MIN_CHIP_SPAN_PX
            and frame.time_s - track.sought_s >= BURST_GAP_S
            and self._identities[track].eager(frame.time_s)
        ]
        return sorted(eager, key=lambda track: track.sought_s)[:VIEWS_A_FRAME]

    def observe(self, frame: Frame, tracks: list[Track]) -> Iterator[Verdict]:
        for ended in self._identities.keys() - tracks:
            del self._identities[ended]
        budget = VIEWS_A_FRAME
        for track in sorted(tracks, key=lambda track: self._identities[track].viewed_s):
            self._identities[track].doubt(track.doubted_s)
            if budget and track.confirmed and self._take_view(frame, track):
                budget -= 1
            if track.present and self._identities[track].unjudged:
                yield from self._judge(track, frame.time_s)

    def remember(self, memory: Memory, tracks: list[Track]) -> Iterator[Verdict]:
        """Change to the memory of a changed gallery."""
        self._memory = memory
        for track in tracks:
            identity = self._identities[track]
            if identity.person is None:
                identity.look_again()
            elif identity.person not in memory.people:
                identity.retract()
                yield Verdict("forgotten", track)

    def _take_view(self, frame: Frame, track: Track) -> bool:
        face, identity = track.face, self._identities[track]
        if face is None or face.score < self._scores.start_score:
            return False
        view = View(frame.full, face.points * frame.zoom)
        span_px, turn = view.chip_span_px, abs(view.turn)
        if span_px < MIN_CHIP_SPAN_PX or turn > MAX_TURN:
            return False
        if not identity.wants(frame.time_s, span_px):
            return False
        sure = face.score >= self._scores.sure_score
        clear = sure and span_px >= CLEAR_CHIP_SPAN_PX and turn <= CLEAR_TURN
        if identity.person and not (clear or identity.in_doubt):
            return False
        mirror = identity.taken % 2 == 1  # a mirror image errs differently, at no extra cost
        vector = self._embed(view, mirror=mirror) if self._memory.people else None
        identity.add(self._memory, vector, frame.time_s, clear=clear)
        return True

    def _judge(self, track: Track, now_s: float) -> Iterator[Verdict]:
        identity = self._identities[track]
        identity.unjudged = False
        if identity.person:
            if identity.contradicted(self._memory):
                identity.retract()
                yield Verdict("contradicted", track)
        elif match := identity.candidate(self._memory):
            holders = (t for t, other in self._identities.items() if other.person == match.person)
            holder = next(holders, None)
            if holder and holder.visible:  # one name is never on two tracks
                self._identities[holder].doubt(now_s)
                return
            if holder:
                self._identities[holder].retract()
                yield Verdict("replaced", holder)
            identity.name(match.person)
            confidence = self._memory.confidence(match.strength)
            yield Verdict("identified", track, match.person, confidence)
        elif identity.unknown:
            yield Verdict("unknown", track)
