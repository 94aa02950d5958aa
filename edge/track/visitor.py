"""One person over time: a face, a body or both. They last as long as either does."""

import math

from edge.geometry import Box
from edge.track.body import Body
from edge.track.clothes import Clothes
from edge.track.track import GAP_S, Track

VOUCH_S = 1.0  # a body that has worn a living face for this long is no mannequin
CLOTHED_FACES = 2.2  # a body this many faces tall shows clothes
# How unlike its earlier clothes a body with no face in view may look: at any time, and soon after
# it was hidden or crowded.
CHANGE, DOUBTED_CHANGE, DOUBT_S = 1.0, 0.6, 2.5


class Visitor:
    def __init__(self, id: int, now_s: float) -> None:
        self.id = id
        self.face: Track | None = None
        self.body: Body | None = None
        self.present = False  # is it somebody, of whom events should tell?
        self.visible = True
        self.seen_s = self.fitted_s = self.shy_until_s = self._joined_s = now_s
        self.seen_box = Box(0, 0, 0, 0)  # the face if it was visible, else the body
        self.doubted_s = -math.inf  # when it may last have passed to somebody else
        self.jolted_s = -math.inf  # when its face last changed at once
        self.clothes: Clothes | None = None  # once a face has been seen on more than a neck
        self._face_doubted_s = self._face_seen_s = -math.inf

    @property
    def shown_face(self) -> Track | None:
        return self.face if self.face and self.face.visible else None

    @property
    def shown_body(self) -> Body | None:
        return self.body if self.body and self.body.visible else None

    @property
    def outfit(self) -> Clothes | None:
        """Its clothes, whether or not its face has been seen."""
        faceless = self.body and self.body.clothes.looks and self._face_seen_s == -math.inf
        return self.body.clothes if self.body and faceless else self.clothes

    @property
    def swapped(self) -> bool:
        """May its body be somebody else's than when its face was last in view?"""
        body, since_s = self.shown_body, self._face_seen_s
        if not (body and body.figure) or self.shown_face:
            return False
        limit = DOUBTED_CHANGE if self.seen_s - body.doubted_s < DOUBT_S else CHANGE
        return body.confused_s > since_s or body.clothes.change_since(since_s) >= limit

    def join(self, face: Track, body: Body, now_s: float) -> None:
        if face is not self.face and self._face_seen_s > -math.inf:
            face.doubted_s = now_s
        self.face, self.body, body.confirmed = face, body, True
        self._joined_s = self.fitted_s = now_s

    def settle(self, now_s: float) -> None:
        """Decide, with all of this frame's evidence in, whether it is in view and somebody."""
        face, body = self.shown_face, self.shown_body
        if face and body:
            body.moved |= face.moved and now_s - self._joined_s >= VOUCH_S
            if body.clothes.looks and body.box.h >= CLOTHED_FACES * face.box.h:
                self.clothes = body.clothes
        if body and self.present and not body.moved:
            body = None  # a coat that a face has passed must not keep the visit open
        if self.face:
            self._take_doubts(self.face, body, now_s)
        shown = face or body
        self.visible = shown is not None
        if shown:
            self.present |= shown.moved and now_s >= self.shy_until_s
            self.seen_s, self.seen_box = now_s, shown.box
        if face:
            self._face_seen_s = now_s

    def _take_doubts(self, face: Track, body: Body | None, now_s: float) -> None:
        self.jolted_s = max(self.jolted_s, face.jolted_s)
        if face.doubted_s > self._face_doubted_s:
            self._face_doubted_s = face.doubted_s
            if body and body.doubted_s < self._face_seen_s < now_s - GAP_S:
                self.jolted_s = now_s  # it has turned back, on a body that was never in doubt
            else:
                self.doubted_s = now_s
