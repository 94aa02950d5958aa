"""Print an embedder card's calibration, from visits by people whom the embedder never saw."""

import argparse

import numpy as np

from edge.arrays import Array
from edge.nets.cards import read_pack
from tools.training.trials import Outcome, circles_of, sets_of, trials
from tools.training.visits import Studio, studio_from

STRANGERS_NAMED = 0.005
DRAWS = {1: 80, 5: 40, 20: 24, 50: 12, 150: 4, 500: 4}  # of each size of gallery, from each circle
CONFIDENCE_SIZE = 20


def threshold_for(outcomes: list[Outcome]) -> float:
    peaks = [each.strengths.max(initial=0) for each in outcomes if each.kind == "stranger"]
    return float(np.quantile(peaks, 1 - STRANGERS_NAMED))


def namings(outcomes: list[Outcome], threshold: float) -> tuple[Array, Array, Array]:
    """For each name given: its strength over the threshold, whether it was right, and its weight
    if half of all visits were strangers'."""
    counted = [each for each in outcomes if each.kind != "relative"]
    counts = {kind: sum(each.kind == kind for each in counted) for kind in ("enrolled", "stranger")}
    rows = [
        (each.strengths[at] - threshold, each.right[at], 1 / counts[each.kind])
        for each in counted
        if (at := each.named_at(threshold)) is not None
    ]
    excess, right, weights = np.array(rows).T
    return excess, right, weights


def confidence_for(outcomes: list[Outcome], threshold: float) -> tuple[float, float]:
    """The card's `threshold_confidence` and `stranger_spread`, by logistic regression."""
    excess, right, weights = namings(outcomes, threshold)
    inputs, line = np.stack([np.ones_like(excess), excess], 1), np.zeros(2)
    for _ in range(30):
        chance = 1 / (1 + np.exp(-inputs @ line))
        curvature = inputs.T * (weights * chance * (1 - chance)) @ inputs
        line += np.linalg.solve(curvature, inputs.T @ (weights * (right - chance)))
    return 1 / (1 + np.exp(-line[0])), 1 / line[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    studio, args = studio_from(parser, teacher="the pulled pack's folder")
    sets = sets_of(studio, Studio(read_pack(args.teacher), args.work)).values()
    print(f"# {sum(bool(v) for each in sets for one in each for v in one.visits)} tracks")
    threshold = 0.0
    for size, draws in DRAWS.items():
        circles = [circle for visitors in sets for circle in circles_of(visitors, size)]
        outcomes = [found for circle in circles for found in trials(studio, circle, size, draws)]
        threshold = max(threshold, threshold_for(outcomes))
        print(f"[{size}, {threshold:.3f}],", flush=True)
        if size == CONFIDENCE_SIZE:
            confidence, spread = confidence_for(outcomes, threshold)
    print(f"threshold_confidence = {confidence:.3f}\nstranger_spread = {spread:.3f}")


if __name__ == "__main__":
    main()
