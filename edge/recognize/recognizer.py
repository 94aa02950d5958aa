"""Naming the visitors of one camera."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from edge.arrays import Array
from edge.capture.frame import Frame
from edge.nets.cards import DetectorCard
from edge.recognize.chips import MAX_TURN, MIN_CHIP_SPAN_PX, View
from edge.recognize.decision import Match
from edge.recognize.embedder import Embedder
from edge.recognize.evidence import view_weight
from edge.recognize.gallery import Person
from edge.recognize.identity import BURST_GAP_S, Identity, Lesson
from edge.recognize.memory import Memory
from edge.recognize.quality import Signs
from edge.recognize.reasons import Reason, flaw_of
from edge.recognize.returns import FACE_SHARE, SURE_MARGIN, Returns
from edge.track.track import Track
from edge.track.visitor import Visitor

VIEWS_A_FRAME = 3


class Verdict(NamedTuple):
    kind: Literal[
        "identified", "unknown", "contradicted", "forgotten", "renamed", "wrong", "replaced"
    ]
    visitor: Visitor
    person: Person | None = None
    confidence: float | None = None


class Recognizer:
    def __init__(
        self,
        embedder: Embedder,
        scores: DetectorCard,
        memory: Memory,
        *,
        learning: bool = True,
        describing: bool = False,
    ) -> None:
        self._identities: defaultdict[Visitor, Identity] = defaultdict(Identity)
        self._embed, self._scores, self._memory = embedder, scores, memory
        self._learning, self._describing = learning, describing
        self._returns = Returns()

    def wanted(self, frame: Frame, visitors: list[Visitor]) -> list[Track]:
        """The faces that the detector should look at now, for a view."""
        eager = [
            track
            for visitor in visitors
            if (track := visitor.face)
            and track.gripped
            and track.box.size * frame.zoom >= 0.8 * MIN_CHIP_SPAN_PX
            and frame.time_s - track.sought_s >= BURST_GAP_S
            and self._identities[visitor].eager(frame.time_s)
        ]
        return sorted(eager, key=lambda track: track.sought_s)[:VIEWS_A_FRAME]

    def observe(self, frame: Frame, visitors: list[Visitor]) -> Iterator[Verdict]:
        budget, now_s = VIEWS_A_FRAME, frame.time_s
        self._returns.expire(now_s)
        for visitor in sorted(visitors, key=lambda visitor: self._identities[visitor].viewed_s):
            if not (identity := self._identities.get(visitor)):
                continue  # it has just been replaced
            identity.doubt(visitor.doubted_s, now_s)
            identity.recheck(visitor.jolted_s, now_s)
            if budget and visitor.face and self._take_view(frame, visitor.face, identity):
                budget -= 1
            if visitor.present and identity.unjudged:
                yield from self._judge(visitor, now_s)
            elif identity.person and visitor.swapped:
                identity.retract()
                yield Verdict("contradicted", visitor)

    def part(self, visitor: Visitor) -> list[Lesson]:
        """The visit has ended. If its name has lasted, learn from it, and return what was new."""
        identity = self._identities.pop(visitor, Identity())
        if visitor.clothes and (face := identity.portrait) is not None:
            sure = (
                identity.match and identity.match.strength >= self._memory.threshold + SURE_MARGIN
            )
            self._returns.note(
                identity.person if sure else None, face, visitor.clothes, visitor.seen_s
            )
        return [each for each in identity.lessons if self._learning and self._memory.learn(*each)]

    def remember(self, memory: Memory, visitors: list[Visitor]) -> Iterator[Verdict]:
        """Change to the memory of a changed gallery."""
        self._memory = memory
        self._returns.clear()
        for visitor in visitors:
            identity = self._identities[visitor]
            identity.lessons.clear()
            if identity.person is None:
                identity.look_again()
            elif identity.person not in memory.people:
                renamed = any(person.id == identity.person.id for person in memory.people)
                identity.retract()
                yield Verdict("renamed" if renamed else "forgotten", visitor)

    def overrule(self, visitor: Visitor) -> Verdict | None:
        """The owner says that its name is wrong, so it never gets that name again."""
        identity = self._identities[visitor]
        if not (person := identity.person):
            return None
        identity.barred.add(person.id)
        identity.retract()
        return Verdict("wrong", visitor, person)

    @property
    def memory(self) -> Memory:
        return self._memory

    def portrait(self, visitor: Visitor) -> Array | None:
        """The visitor's template, once it has had a few views."""
        return self._identities[visitor].portrait

    def reason(self, visitor: Visitor) -> Reason:
        """Why an unnamed visitor is so."""
        identity, memory = self._identities[visitor], self._memory
        match = identity.match
        if not memory.people:
            return "nobody enrolled"
        if match and match.person.id in identity.barred:
            return "no match"
        if match and match.rivalled:
            return "two close matches"
        if match and self._holder(match.person) and match.strength >= memory.threshold:
            return "name in use"
        if identity.unknown:
            return "no match"
        return (identity.flaw or "still looking") if visitor.shown_face else "no face"

    def _take_view(self, frame: Frame, track: Track, identity: Identity) -> bool:
        face = track.face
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
        if self._memory.people or self._describing:
            # A mirror image errs differently, at no extra cost.
            raw = self._embed.raw(view, mirror=identity.taken % 2 == 1)
            vector = self._embed.whitened(raw)
            weight = view_weight(quality, signs, raw)
        identity.add(self._memory, vector, weight, frame.time_s)
        return True

    def _holder(self, person: Person) -> Visitor | None:
        return next((v for v, each in self._identities.items() if each.person == person), None)

    def _judge(self, visitor: Visitor, now_s: float) -> Iterator[Verdict]:
        identity = self._identities[visitor]
        identity.unjudged = False
        if identity.person:
            if identity.contradicted(self._memory):
                identity.retract()
                yield Verdict("contradicted", visitor)
        elif match := identity.candidate(self._memory) or self._returning(visitor, identity):
            if match.person.id in identity.barred:
                return
            if holder := self._holder(match.person):  # one name is never on two visitors
                if holder.shown_face:
                    self._identities[holder].doubt(now_s, now_s)
                    return
                self._identities[holder].retract()  # a face has a better claim than a body
                yield Verdict("contradicted" if holder.visible else "replaced", holder)
            identity.name(self._memory, match.person)
            confidence = self._memory.confidence(match.strength)
            yield Verdict("identified", visitor, match.person, confidence)
        elif identity.unknown:
            yield Verdict("unknown", visitor)

    def _returning(self, visitor: Visitor, identity: Identity) -> Match | None:
        """A weaker match will do for one who has just left with this face and these clothes."""
        match, memory = identity.match, self._memory
        if not (match and visitor.clothes) or match.rivalled or self._holder(match.person):
            return None
        if match.strength < FACE_SHARE * memory.threshold:
            return None
        cosine = memory.card.same_person_cosine
        known = self._returns.vouch(match.person, identity.template, cosine, visitor.clothes)
        return match._replace(strength=memory.threshold) if known else None
