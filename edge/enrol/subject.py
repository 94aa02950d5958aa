"""Which face, of those in a person's pictures, is theirs."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge.arrays import Array
from edge.errors import InputError
from edge.geometry import Box
from edge.recognize.chips import View

# Plainly the subject: this much larger than any other face, or alone in the middle.
LARGER_RATIO = 1.6
MIDDLE, ASIDE = 0.13, 0.27  # distances from the middle, in picture sizes
LEAD = 0.15  # in cosine, of the matching face over the next in its picture
# A face is somebody else's under this share of the same-person cosine to the agreed face.
OTHER_PERSON_SHARE = 0.4

AMBIGUOUS = "several faces, and none is plainly this person; choose one with --face N"
UNLIKE = "the face is unlike this person's other pictures"


@dataclass(eq=False)
class Candidate:
    box: Box  # in fractions of the picture
    view: View
    vector: Array


@dataclass(eq=False)
class Shot:
    """One photo, or one frame of a clip."""

    file: Path
    faces: list[Candidate]


def choose(shots: list[Shot], known: list[Array], same_cosine: float) -> list[Candidate | str]:
    """For each shot, the person's face or the reason for taking none.

    `known` holds the embeddings of the views that the person already has.
    """
    plain = [_plain_subject(shot) for shot in shots]
    alone = [shot.faces[0].vector for shot in shots if len(shot.faces) == 1]
    subjects = [face.vector for face in plain if face]
    anchors = np.array(known + alone or subjects or _recurring(shots, same_cosine))
    if not len(anchors):
        return [AMBIGUOUS] * len(shots)
    # If most of the anchors agree, they are the person, and overrule the rest.
    alike = anchors @ anchors.T >= same_cosine
    agreeing = alike[alike.sum(1).argmax()]
    references = np.array([*known, *(anchors[agreeing] if agreeing.mean() > 0.5 else anchors)])

    def pick(shot: Shot, subject: Candidate | None) -> Candidate | str:
        likeness = {face: float((references @ face.vector).max()) for face in shot.faces}
        best, *others = sorted(shot.faces, key=lambda face: -likeness[face])
        runner_up = likeness[others[0]] if others else -1
        if likeness[best] >= max(same_cosine, runner_up + LEAD):
            return best
        if subject is None:
            return AMBIGUOUS
        return UNLIKE if likeness[subject] < OTHER_PERSON_SHARE * same_cosine else subject

    return [pick(shot, subject) for shot, subject in zip(shots, plain, strict=True)]


def narrowed(shots: list[Shot], place: int, same_cosine: float) -> list[Shot]:
    """Only the face at this place in the first picture that has several, and those like it."""
    faces = next(
        (shot.faces for shot in shots if len(shot.faces) > 1), shots[0].faces if shots else []
    )
    if not 1 <= place <= len(faces):
        raise InputError(f"face {place}: the picture has {len(faces)}")
    chosen = faces[place - 1].vector
    nearest = ((shot, max(shot.faces, key=lambda face: face.vector @ chosen)) for shot in shots)
    return [
        Shot(shot.file, [face]) for shot, face in nearest if face.vector @ chosen >= same_cosine
    ]


def one_person(vectors: list[Array], same_cosine: float) -> bool:
    """Does a chain of likenesses link every view to the first?"""
    linked = np.array(vectors) @ np.array(vectors).T >= OTHER_PERSON_SHARE * same_cosine
    reached = linked[0]
    while (further := linked[reached].any(0)).sum() > reached.sum():
        reached = further
    return bool(reached.all())


def _plain_subject(shot: Shot) -> Candidate | None:
    def outshines(face: Candidate, other: Candidate) -> bool:
        off, other_off = (abs(each.box.centre - (0.5 + 0.5j)) for each in (face, other))
        ratio = face.box.size / other.box.size
        return ratio >= LARGER_RATIO or (off < MIDDLE and other_off > ASIDE and ratio > 0.85)

    for face in shot.faces:
        if all(outshines(face, other) for other in shot.faces if other is not face):
            return face
    return None


def _recurring(shots: list[Shot], same_cosine: float) -> list[Array]:
    """In group pictures only: the one face that is in more of them than any other."""
    faces = [face for shot in shots for face in shot.faces]
    vectors = np.array([face.vector for face in faces])
    starts = np.cumsum([0] + [len(shot.faces) for shot in shots[:-1]])
    likeness = vectors @ vectors.T
    appearances = (np.maximum.reduceat(likeness, starts, axis=1) >= same_cosine).sum(1)
    best = int(appearances.argmax())
    same = likeness[best] >= same_cosine
    clear = appearances[best] >= 2 * appearances[~same].max(initial=1)
    return list(vectors[same]) if clear else []
