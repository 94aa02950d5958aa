"""Gorodnichy's tables, decision modes and learning rules, on the youtube reel's real video.

Ten visitors at a time are learnt from the first half of their visit. They and an eleventh, who was
not learnt, are then recalled from each frame of the second half.
"""

import csv
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from edge.arrays import Array, Image
from edge.capture.files import VideoFile
from edge.detect.faces import FaceDetector
from edge.track.attractor import DESATURATION, RECEPTORS, Attractor, receptors
from edge.track.looks import chip_of

PEOPLE, WINDOW = 10, 10
STATES = ("S10", "S11", "S01", "S02", "S00")
LEVELS, REACH_PX = 16, (1, 3)
Clip = list[Image]  # 24x24 chips
Recall = Callable[[Image], Array]  # a potential for each name tag


def clips_in(reel: Path, detector: FaceDetector) -> list[Clip]:
    """One visit by each visitor."""
    visits = list(csv.DictReader((reel / "visits.csv").read_text().splitlines()))
    chosen = {visit["name"] or index: visit for index, visit in enumerate(visits)}.values()
    clips: list[Clip] = [[] for _ in chosen]
    frames = {
        index: clip
        for clip, visit in zip(clips, chosen, strict=True)
        for index in range(int(visit["first_frame"]), int(visit["last_frame"]) + 1)
    }
    for frame in VideoFile(reel / "reel.mp4", (160, 120)):
        if frame.index in frames and (faces := detector.scan(frame.full, detector.card.sure_score)):
            frames[frame.index].append(chip_of(frame.grey, faces[0].points))
    return [clip for clip in clips if len(clip) >= 2 * WINDOW]


def projection(clips: list[Clip]) -> Recall:
    network = Attractor(len(clips), sum(map(len, clips)))
    for tag, clip in enumerate(clips):
        for chip in clip:
            network.learn(receptors(chip), tag)
    return lambda chip: network.recall(receptors(chip))


def _by_synapses(clips: list[Clip], rate: float | None) -> Recall:
    """Hebb's rule, or with a rate the delta rule, each in one pass, with the same recall."""
    state_of = Attractor(len(clips), 0).pattern
    patterns = np.array(
        [state_of(receptors(c), tag) for tag, clip in enumerate(clips) for c in clip]
    )
    changes = patterns / patterns.shape[1]  # the synapses are changes.T @ patterns
    for index in range(len(patterns) if rate else 0):
        known = patterns[:index] @ patterns[index] @ changes[:index]
        changes[index] = rate * (patterns[index] - known) / patterns.shape[1]
    diagonal = (changes * patterns).sum(0)

    def recall(chip: Image) -> Array:
        state = state_of(receptors(chip))
        for _ in range(10):
            potentials = patterns @ state @ changes - (1 - DESATURATION) * diagonal * state
            state = np.where(potentials >= 0, 1, -1).astype("f4")
        return potentials[RECEPTORS:]

    return recall


def _by_counts(clips: list[Clip], counts: Callable[[Array], Array]) -> Recall:
    """The potential is the overlap with the counts that were gathered over a clip."""

    def shares(chips: Clip) -> Array:
        total = sum(counts(chip.astype(int) * LEVELS // 256) for chip in chips)
        return np.sqrt(total / np.sum(total))

    known = np.array([shares(clip) for clip in clips])
    return lambda chip: known @ shares([chip])


def _correlogram(levels: Array) -> Array:
    pairs = [(a[:, d:] * LEVELS + a[:, :-d]).ravel() for a in (levels, levels.T) for d in REACH_PX]
    return np.concatenate([np.bincount(each, minlength=LEVELS**2) for each in pairs])


RULES: dict[str, Callable[[list[Clip]], Recall]] = {
    "Histogram": lambda clips: _by_counts(
        clips, lambda v: np.bincount(v.ravel(), minlength=LEVELS)
    ),
    "Correlogram": lambda clips: _by_counts(clips, _correlogram),
    "Hebb": lambda clips: _by_synapses(clips, None),
    "Delta": lambda clips: _by_synapses(clips, 0.8),
    "Projection": projection,
}


def _strongest(potentials: Array) -> Array:
    return potentials == potentials.max(1, keepdims=True)


def _filtered(values: Array) -> Array:
    return np.array([values[max(i + 1 - WINDOW, 0) : i + 1].mean(0) for i in range(len(values))])


# From a clip's potentials, a row for each frame, to the names given.
MODES: dict[str, Callable[[Array], Array]] = {
    "Threshold": lambda potentials: potentials > 0,
    "Maximum": _strongest,
    "Time-filtered votes": lambda potentials: _filtered(potentials > 0) > 0.5,
    "Time-filtered potentials": lambda potentials: _filtered(potentials) > 0,
}


def recalls(clips: list[Clip], rule: str) -> Iterator[tuple[int, Array]]:
    """Each test clip's owner, with PEOPLE for the one who was not learnt, and its potentials."""
    for start in range(0, len(clips) - PEOPLE, PEOPLE + 1):
        group = clips[start : start + PEOPLE + 1]
        recall = RULES[rule]([clip[: len(clip) // 2] for clip in group[:PEOPLE]])
        for owner, clip in enumerate(group):
            yield owner, np.array([recall(chip) for chip in clip[len(clip) // 2 :]])


def states(recalled: list[tuple[int, Array]], mode: str) -> list[Counter[str]]:
    """For each owner, the frames with the right name alone (S10), the right one among others
    (S11), one wrong name (S01), several wrong ones (S02) and none (S00)."""
    counts: list[Counter[str]] = [Counter() for _ in range(PEOPLE + 1)]
    for owner, potentials in recalled:
        for names in MODES[mode](potentials):
            right = int(owner < PEOPLE and names[owner])
            counts[owner][f"S{right}{min(names.sum() - right, 2 - right)}"] += 1
    return counts
