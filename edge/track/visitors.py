"""Which face goes with which body, and so who the visitors are."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from edge.geometry import Box
from edge.track.assignment import assign
from edge.track.body import Body
from edge.track.track import Track
from edge.track.visitor import Visitor

MAX_MISFIT, PARTING_MISFIT = 1.0, 1.6
MERGE_S = 0.4  # a face and a body that are each somebody's have to fit for this long
PART_S = 0.25
SHY_S, SHY_MISFIT = 0.5, 2.5  # a new part that nearly fits somebody waits before it is somebody
STRANDED_MISFIT, STRANDED_SPEED = 0.6, 0.05  # the second in body heights a second

Owners = dict[Track | Body | None, Visitor]


class Visitors:
    def __init__(
        self, left_after_s: float, named: Callable[[Visitor], bool], ids: Iterator[int]
    ) -> None:
        self.visitors: list[Visitor] = []
        self._left_after_s, self._named = left_after_s, named
        self._ids = ids
        self._courting: dict[tuple[Track, Body], float] = {}  # since when each pair has fitted

    def faces_of_bodies(self) -> dict[Body, complex]:
        return {v.body: face.box.centre for v in self.visitors if v.body and (face := v.shown_face)}

    def update(
        self, now_s: float, faces: list[Track], bodies: list[Body]
    ) -> Iterator[tuple[Visitor, str]]:
        """Yields those who have ended, and why. A lost part that gives way leaves its list."""
        owners: Owners = {}
        if bodies and (posters := [face.box for face in faces if face.at_home]):
            bodies[:] = [body for body in bodies if not _stranded(body, posters)]
        for visitor in self.visitors:
            visitor.face = visitor.face if visitor.face in faces else None
            visitor.body = visitor.body if visitor.body in bodies else None
            self._check(visitor, now_s)
            owners[visitor.face] = owners[visitor.body] = visitor
        merged = []
        for face, body in self._matches(now_s, faces, bodies, owners):
            merged += self._unite(now_s, face, body, owners, faces, bodies)
        parts: list[Track | Body] = [*faces, *bodies]
        for part in parts:
            if part.confirmed and part not in owners:
                self._admit_alone(part, now_s)
        for visitor in self.visitors[:]:
            visitor.settle(now_s)
            gone = visitor.present and now_s - visitor.seen_s >= self._left_after_s
            if gone or not (visitor.face or visitor.body):
                self.visitors.remove(visitor)
                yield visitor, "merged" if visitor in merged else "lost"

    def _admit(self, now_s: float) -> Visitor:
        self.visitors.append(Visitor(next(self._ids), now_s))
        return self.visitors[-1]

    def _admit_alone(self, part: Track | Body, now_s: float) -> None:
        others = [visitor for visitor in self.visitors if visitor.present]
        visitor = self._admit(now_s)
        if isinstance(part, Body):
            visitor.body = part
            near = (misfit(v.face.box, part.box) for v in others if v.face and not v.shown_body)
        else:
            visitor.face = part
            near = (misfit(part.box, v.body.box) for v in others if v.body and not v.shown_face)
        visitor.shy_until_s += SHY_S * (min(near, default=math.inf) < SHY_MISFIT)

    def _check(self, visitor: Visitor, now_s: float) -> None:
        """Part a face and a body that no longer fit. A name stays with the face that earned it."""
        face, body = visitor.shown_face, visitor.shown_body
        if not (face and body):
            return
        if misfit(face.box, body.box) <= PARTING_MISFIT:
            visitor.fitted_s = now_s
        elif now_s - visitor.fitted_s >= PART_S:
            lost_body = body.doubted_s > visitor.fitted_s or not body.moved
            if face.doubted_s <= visitor.fitted_s and (lost_body or self._named(visitor)):
                visitor.body = None
            else:
                visitor.face = None

    def _matches(
        self, now_s: float, faces: list[Track], bodies: list[Body], owners: Owners
    ) -> Iterator[tuple[Track, Body]]:
        """Pairs of visible parts, each of which lacks a partner that the detector has seen."""
        courting, self._courting = self._courting, {}
        if not (faces and bodies):
            return
        taken: set[Track | Body | None] = set()
        for visitor in self.visitors:
            if visitor.shown_face and (worn := visitor.shown_body):
                taken |= {worn} if worn.missed else {worn, visitor.face}
        heads = [face for face in faces if face.confirmed and face.visible and face not in taken]
        trunks = [body for body in bodies if body.visible and body not in taken]
        if not (heads and trunks):
            return
        costs = np.array([[_cost(face, body) for body in trunks] for face in heads])
        for f, b in assign(costs, MAX_MISFIT):
            face, body = heads[f], trunks[b]
            claims = [owners[part] for part in (face, body) if part in owners]
            if len(claims) == 2 and all(visitor.present for visitor in claims):
                if (own := owners[body].face) and own is not face and _met(own, face):
                    continue
                since_s = self._courting[face, body] = courting.get((face, body), now_s)
                if now_s - since_s < MERGE_S or body.crowded or all(map(self._named, claims)):
                    continue
            yield face, body

    def _unite(
        self,
        now_s: float,
        face: Track,
        body: Body,
        owners: Owners,
        faces: list[Track],
        bodies: list[Body],
    ) -> list[Visitor]:
        """Returns the visitor that gives way, if any: the unnamed one, or the newer."""
        claims = [owners[part] for part in (face, body) if part in owners]
        claims.sort(key=lambda visitor: (not self._named(visitor), not visitor.present, visitor.id))
        for visitor in claims:
            if visitor.face and visitor.face is not face and not visitor.face.fixture:
                faces.remove(visitor.face)
            if visitor.body and visitor.body is not body:
                bodies.remove(visitor.body)
        for visitor in claims[1:]:
            visitor.face = visitor.body = None
        kept = owners[face] = owners[body] = claims[0] if claims else self._admit(now_s)
        kept.join(face, body, now_s)
        return claims[1:]


def misfit(face: Box, body: Box) -> float:
    """Under 1, the face is where this body's head may be."""
    across = abs(face.centre.real - body.centre.real) / (body.w / 2)
    below = face.y - body.y - 0.2 * face.h
    down = below / max(1.2 * face.h, 0.15 * body.h) if below > 0 else -below / (0.8 * face.h)
    return max(math.hypot(0.9 * across, down), 0.7 * face.w / body.w, body.h / face.h / 16)


def _stranded(body: Body, posters: list[Box]) -> bool:
    """Has somebody's track stayed behind on a poster that they stood before?"""
    still = body.moved and body.speed < STRANDED_SPEED and not body.crowded
    return still and any(misfit(face, body.box) < STRANDED_MISFIT for face in posters)


def _met(own: Track, other: Track) -> bool:
    """Were both in view at once? Then they are two people's."""
    return not own.fixture and own.detected_s > other.born_s


def _cost(face: Track, body: Body) -> float:
    """A living face does not belong to a mannequin, nor a poster's to a passer-by."""
    if (face.fixture and body.moved) or (body.fixture and face.moved):
        return math.inf
    return misfit(face.box, (body.figure or body).box)
