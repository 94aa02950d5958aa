"""Whom a mode frames, and where their heads are."""

from edge.framing.modes import Mode
from edge.geometry import Box
from edge.sightings import Sighting

HOLD_S = 3.0  # a subject who is lost is waited for this long
LARGER_RATIO, LARGER_S = 1.3, 1.5  # a rival has to be this much larger, for this long
BODY_IN_HEADS = 3.0, 7.5  # a body's width and height, for one whose face has not been seen
CLOTHED_FACES = 2.2


class Subjects:
    def __init__(self) -> None:
        self._mode = Mode("off")
        self._locked: int | None = None
        self._locked_s = 0.0  # when the locked subject was last fit to be one
        self._worn: dict[int, tuple[complex, complex]] = {}  # each face's place and sides

    def heads(self, mode: Mode, sightings: list[Sighting], now_s: float) -> dict[int, Box]:
        """By track."""
        if mode != self._mode:
            self._mode, self._locked = mode, None
        people = [each for each in sightings if each.reason != "has not moved"]
        heads = {each.track: self._head(each) for each in people}
        if len(self._worn) > len(heads):
            self._worn = {track: self._worn[track] for track in heads.keys() & self._worn}
        match mode.kind:
            case "group":
                return heads
            case "follow":
                chosen = [each.track for each in people if each.name == mode.name]
            case "track":
                chosen = [track for track in heads if track == int(mode.name)]
            case "largest":
                chosen = self._largest(heads, now_s)
            case "zone":
                chosen = self._in_zone([each for each in people if mode.name in each.zones], now_s)
            case _:
                chosen = []
        return {track: heads[track] for track in chosen}

    def _largest(self, heads: dict[int, Box], now_s: float) -> list[int]:
        best = max(heads, key=lambda track: heads[track].size, default=None)
        own = heads.get(self._locked) if self._locked is not None else None
        if own and best is not None and heads[best].size < LARGER_RATIO * own.size:
            self._locked_s = now_s
        elif self._locked is None or now_s - self._locked_s >= (LARGER_S if own else HOLD_S):
            self._locked, self._locked_s = best, now_s
        return [track for track in heads if track == self._locked]

    def _in_zone(self, inside: list[Sighting], now_s: float) -> list[int]:
        """The first to come stays the subject. A face with no body under it, as on a slide, is
        taken only if there is nobody else, and gives way to a body."""
        walkers = [each for each in inside if _standing(each)]
        own = next((each for each in inside if each.track == self._locked), None)
        if own and (own in walkers or not walkers or now_s - self._locked_s < HOLD_S):
            self._locked_s = now_s if own in walkers else self._locked_s
        elif self._locked is None or now_s - self._locked_s >= HOLD_S:
            self._locked = min((each.track for each in walkers or inside), default=None)
            self._locked_s = now_s - HOLD_S * (not walkers)
        return [each.track for each in inside if each.track == self._locked]

    def _head(self, sighting: Sighting) -> Box:
        """A turned head stays where its face was on the body, so turning moves nothing."""
        face, body = sighting.face, sighting.body
        if not body:
            assert face
            return face
        crown, unit = complex(body.centre.real, body.y), body.size
        if face:
            self._worn[sighting.track] = (
                (face.centre - crown) / unit,
                complex(face.w, face.h) / unit,
            )
            return face
        size = max(body.w / BODY_IN_HEADS[0], body.h / BODY_IN_HEADS[1]) / unit
        place, sides = self._worn.get(sighting.track, (0.7j * size, complex(0.8 * size, size)))
        return Box.around(crown + place * unit, sides.real * unit, sides.imag * unit)


def _standing(sighting: Sighting) -> bool:
    face, body = sighting.face, sighting.body
    return body is not None and (face is None or body.h >= CLOTHED_FACES * face.h)
