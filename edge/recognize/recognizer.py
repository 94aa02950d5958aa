"""Naming the tracks of one camera."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from edge.capture.frame import Frame
from edge.nets.cards import DetectorCard
from edge.recognize.chips import MAX_TURN, MIN_CHIP_SPAN_PX, View
from edge.recognize.embedder import Embedder
from edge.recognize.evidence import view_weight
from edge.recognize.gallery import Person
from edge.recognize.identity import BURST_GAP_S, Identity, Lesson
from edge.recognize.memory import Memory
from edge.recognize.quality import Signs
from edge.recognize.reasons import Reason, flaw_of
from edge.track.track import Track

VIEWS_A_FRAME = 3


class Verdict(NamedTuple):
    kind: Literal["identified", "unknown", "contradicted", "forgotten", "replaced"]
    track: Track
    person: Person | None = None
    confidence: float | None = None


class Recognizer:
    def __init__(
        self, embedder: Embedder, scores: DetectorCard, memory: Memory, *, learning: bool = True
    ) -> None:
        self._identities: defaultdict[Track, Identity] = defaultdict(Identity)
        self._embed, self._scores, self._memory = embedder, scores, memory
        self._learning = learning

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
        budget = VIEWS_A_FRAME
        for track in sorted(tracks, key=lambda track: self._identities[track].viewed_s):
            self._identities[track].doubt(track.doubted_s, frame.time_s)
            self._identities[track].recheck(track.jolted_s, frame.time_s)
            if budget and track.confirmed and self._take_view(frame, track):
                budget -= 1
            if track.present and self._identities[track].unjudged:
                yield from self._judge(track, frame.time_s)

    def part(self, track: Track) -> list[Lesson]:
        """The track has ended. If its name has lasted, learn from it, and return what was new."""
        lessons = self._identities.pop(track, Identity()).lessons
        return [each for each in lessons if self._learning and self._memory.learn(*each)]

    def remember(self, memory: Memory, tracks: list[Track]) -> Iterator[Verdict]:
        """Change to the memory of a changed gallery."""
        self._memory = memory
        for track in tracks:
            identity = self._identities[track]
            identity.lessons.clear()
            if identity.person is None:
                identity.look_again()
            elif identity.person not in memory.people:
                identity.retract()
                yield Verdict("forgotten", track)

    def reason(self, track: Track) -> Reason:
        """Why an unnamed track is so."""
        identity, memory = self._identities[track], self._memory
        match = identity.match
        if not memory.people:
            return "nobody enrolled"
        if match and match.rivalled:
            return "two close matches"
        if match and self._holder(match.person) and match.strength >= memory.threshold:
            return "name in use"
        return "no match" if identity.unknown else identity.flaw or "still looking"

    def _take_view(self, frame: Frame, track: Track) -> bool:
        face, identity = track.face, self._identities[track]
        if face is None or not identity.curious(frame.time_s):
            return False
        view = View(frame.full, face.points * frame.zoom)
        signs = Signs.of(view, face.score)
        identity.flaw = flaw_of(signs, self._scores)
        if signs.span_px < MIN_CHIP_SPAN_PX or signs.turn > MAX_TURN:
            return False
        if face.score < self._scores.start_score:
            return False
        quality = self._embed.quality
        if not identity.wants(frame.time_s, signs.span_px, view_weight(quality, signs)):
            return False
        vector, weight = None, 0.0
        if self._memory.people:
            # A mirror image errs differently, at no extra cost.
            raw = self._embed.raw(view, mirror=identity.taken % 2 == 1)
            vector = self._embed.whitened(raw)
            weight = view_weight(quality, signs, raw)
        identity.add(self._memory, vector, weight, frame.time_s)
        return True

    def _holder(self, person: Person) -> Track | None:
        return next((t for t, each in self._identities.items() if each.person == person), None)

    def _judge(self, track: Track, now_s: float) -> Iterator[Verdict]:
        identity = self._identities[track]
        identity.unjudged = False
        if identity.person:
            if identity.contradicted(self._memory):
                identity.retract()
                yield Verdict("contradicted", track)
        elif match := identity.candidate(self._memory):
            holder = self._holder(match.person)
            if holder and holder.visible:  # one name is never on two tracks
                self._identities[holder].doubt(now_s, now_s)
                return
            if holder:
                self._identities[holder].retract()
                yield Verdict("replaced", holder)
            identity.name(self._memory, match.person)
            confidence = self._memory.confidence(match.strength)
            yield Verdict("identified", track, match.person, confidence)
        elif identity.unknown:
            yield Verdict("unknown", track)
