"""Deep SORT, for the bodies of one camera, with ByteTrack's second pass over weak detections."""

from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from edge.arrays import Array
from edge.capture.frame import Frame
from edge.detect.people import Figure, Scores
from edge.geometry import ious, overlaps
from edge.track import kalman
from edge.track.assignment import assign
from edge.track.body import DETECTION_SD, GAP_S, Body, pose_of
from edge.track.clothes import BodyEmbedder, Clothes, Look

MAX_BODIES = 100
# A new body has to be detected for this long. Among others, it is often one of them again.
CONFIRM_S, CROWDED_CONFIRM_S, TENTATIVE_S = 0.08, 0.4, 0.3
# Costs are in units of squared Mahalanobis distance.
GATE = 16.0  # 99.7% of a chi-square with four degrees of freedom
SIZE_LIMIT = 3.8  # beyond it a side adds little, since a half-hidden body's box jumps in size
CLEAR_LEAD = 8.0  # a pair that leads its rivals by this much on motion is not in doubt
CONFUSED_LEAD = 2.0  # and one that leads by less than this with its clothes is a guess
CLOTHES_WEIGHT, VAGUENESS_WEIGHT, MISSED_TOLL, COST_LIMIT = 9.0, 0.45, 2.0, 14.0
CASCADE_S = (1.3, np.inf)  # bodies that were seen within each time choose before the rest
NEAR_COVER, STRAY_COVER, STRAY_RATIO = 0.2, 0.35, 2.5
ENTRANCE_S = 1.0  # so new a body may not yet have shown its clothes
MIN_IOU, WEAK_IOU = 0.4, 0.44
CROWDED_COVER, DUPLICATE_COVER = 0.26, 0.65


class BodyTracker:
    def __init__(self, scores: Scores, embed: BodyEmbedder, left_after_s: float) -> None:
        self.bodies: list[Body] = []
        self._scores, self._embed, self._left_after_s = scores, embed, left_after_s

    def update(
        self, frame: Frame, figures: list[Figure] | None, faces: Mapping[Body, complex]
    ) -> None:
        """`figures` is None if the detector has not run. `faces` are those in view."""
        now_s = frame.time_s
        self.bodies = [body for body in self.bodies if not self._expired(body, now_s)]
        for body in self.bodies:
            body.predict(now_s)
        if figures is not None:
            self._take(frame, figures)
        for body in self.bodies:
            if not body.figure:
                body.carry(frame.grey, faces.get(body))
            body.wear(faces.get(body))

    def _expired(self, body: Body, now_s: float) -> bool:
        if body.confirmed:
            return not body.visible and now_s - body.seen_s >= self._left_after_s
        return body.sought_s - body.detected_s > TENTATIVE_S

    def _take(self, frame: Frame, figures: list[Figure]) -> None:
        look = cache(lambda figure: self._embed.look(frame, figure.box))
        strong = [figure for figure in figures if figure.score >= self._scores.start]
        weak = [figure for figure in figures if figure.score < self._scores.start]
        confirmed = [body for body in self.bodies if body.confirmed]
        pairs = self._cascade(confirmed, strong, look, frame.time_s)
        pairs |= _by_overlap([b for b in self.bodies if b.visible], strong, pairs, MIN_IOU)
        pairs |= _by_overlap([b for b in confirmed if b.visible], weak, pairs, WEAK_IOU)
        pairs |= _strays(confirmed, strong, pairs, look, frame.time_s)
        for body in self.bodies:
            body.sought_s = frame.time_s
        for body, figure in pairs.items():
            body.detect(figure, frame.grey, weak=figure.score < self._scores.start)
        taken = set(pairs.values())
        newcomers = [figure for figure in strong if figure not in taken]
        for figure in newcomers[: MAX_BODIES - len(self.bodies)]:
            self.bodies.append(Body(figure, Clothes(self._embed.card), frame.grey, frame.time_s))
        self._settle(look, frame.time_s)

    def _cascade(
        self,
        bodies: list[Body],
        figures: list[Figure],
        look: Callable[[Figure], Look],
        now_s: float,
    ) -> dict[Body, Figure]:
        if not bodies or not figures:
            return {}
        costs = _motion_costs(bodies, figures)
        unseen_s = np.array([0 if body.visible else now_s - body.seen_s for body in bodies])
        for b, f in zip(*_in_doubt(costs, unseen_s > GAP_S).nonzero(), strict=True):
            if bodies[b].clothes.looks:
                unlike = bodies[b].clothes.unlike(look(figures[f]).vector)
                costs[b, f] += CLOTHES_WEIGHT * unlike
                if unlike > 1 and unseen_s[b] > GAP_S:
                    costs[b, f] = np.inf
        costs += MISSED_TOLL * np.array([[body.missed] for body in bodies])
        pairs, free = {}, costs.copy()
        for longest_s in CASCADE_S:
            for b, f in assign(np.where(unseen_s[:, None] <= longest_s, free, np.inf), COST_LIMIT):
                pairs[bodies[b]], free[b], free[:, f] = figures[f], np.inf, np.inf
                close = costs[b, f] + CONFUSED_LEAD
                if (
                    unseen_s[b] > GAP_S
                    and (costs[b] < close).sum() + (costs[:, f] < close).sum() > 2
                ):
                    bodies[b].confused_s = now_s
        return pairs

    def _settle(self, look: Callable[[Figure], Look], now_s: float) -> None:
        boxes = np.array([body.box for body in self.bodies]).reshape(-1, 4)
        detected = np.array([body.figure is not None for body in self.bodies])
        shared = overlaps(boxes, boxes) * ~np.eye(len(boxes), dtype=bool)
        covers = (shared * detected).max(1, initial=0) / (boxes[:, 2] * boxes[:, 3])
        for body, cover in zip(self.bodies, covers.tolist(), strict=True):
            body.crowded = cover > CROWDED_COVER
            if body.crowded:
                body.doubted_s = now_s
            if not body.figure or body.figure.score < self._scores.start:
                continue
            if not body.confirmed and cover < DUPLICATE_COVER:
                sure = body.figure.score >= self._scores.sure and not body.crowded
                wait_s = CROWDED_CONFIRM_S if body.crowded else CONFIRM_S
                body.confirmed = sure or now_s - body.born_s >= wait_s
            if body.clothes.due(now_s) and not (body.crowded and body.clothes.looks):
                body.clothes.add(look(body.figure))


def _motion_costs(bodies: list[Body], figures: list[Figure]) -> Array:
    """The squared Mahalanobis distance and a toll on vagueness; infinite past the gate."""
    states = np.array([body.state for body in bodies])
    heights = np.array([[body.box.h, body.box.h, 1, 1] for body in bodies])
    noise = (DETECTION_SD * heights) ** 2
    variances = states[..., kalman.VALUE_VAR] + noise
    poses = np.array([pose_of(figure.box) for figure in figures])
    parts = (poses - states[:, None, :, kalman.VALUE]) ** 2 / variances[:, None]
    place, size = parts[..., :2].sum(2), SIZE_LIMIT * np.log1p(parts[..., 2:] / SIZE_LIMIT).sum(2)
    vagueness = np.log(variances / noise)[:, :2].sum(1, keepdims=True)
    return np.where(place + size < GATE, place + size + VAGUENESS_WEIGHT * vagueness, np.inf)


def _in_doubt(costs: Array, lost: Array) -> Array:
    """The pairs that motion alone does not settle: they have a close rival, or span a gap."""
    close = np.isfinite(costs) & (
        (costs <= costs.min(1, keepdims=True) + CLEAR_LEAD) | (costs <= costs.min(0) + CLEAR_LEAD)
    )
    rivalled = (close.sum(1, keepdims=True) > 1) | (close.sum(0) > 1)
    doubted: Array = close & (rivalled | lost[:, None])
    return doubted


def _strays(
    bodies: list[Body],
    figures: list[Figure],
    paired: dict[Body, Figure],
    look: Callable[[Figure], Look],
    now_s: float,
) -> dict[Body, Figure]:
    """Somebody who jumps, ducks or comes in from below the camera leaves the gate. They are known
    by being the only one there, in clothes that are not plainly others."""
    taken, found = set(paired.values()), {}
    left = [body for body in bodies if body not in paired]
    for figure in figures if left else ():
        if figure in taken:
            continue
        near = [body for body in bodies if body.box.cover(figure.box) > NEAR_COVER]
        if len(near) != 1 or (body := near[0]) in paired or body in found:
            continue
        ratio = figure.box.h / body.box.h
        if body.box.cover(figure.box) < STRAY_COVER or not 1 / STRAY_RATIO < ratio < STRAY_RATIO:
            continue
        if now_s - body.born_s < ENTRANCE_S or body.clothes.unlike(look(figure).vector) < 1:
            body.loosen()
            found[body] = figure
    return found


def _by_overlap(
    bodies: list[Body], figures: list[Figure], paired: dict[Body, Figure], least_iou: float
) -> dict[Body, Figure]:
    taken = set(paired.values())
    bodies = [body for body in bodies if body not in paired]
    figures = [figure for figure in figures if figure not in taken]
    if not bodies or not figures:
        return {}
    iou = ious(np.array([body.box for body in bodies]), np.array([each.box for each in figures]))
    return {bodies[b]: figures[f] for b, f in assign(-iou, -least_iou)}
