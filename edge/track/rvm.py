"""Sparse Bayesian regression: the relevance vector machine, by Tipping and Faul's fast method.

Several outputs share one set of relevance vectors. Each move adds, drops or re-weighs the one
basis function that raises the marginal likelihood most.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from edge.arrays import Array

MIN_GAIN = 1e-3  # in twice the log likelihood
MIN_NOISE = 1e-6
# Moves before the noise is first estimated, since sooner all that is not yet explained would pass
# for noise, and between estimates.
FIRST_MOVES, NOISE_MOVES = 7, 3


class Posterior(NamedTuple):
    """For kernel values k at the chosen vectors, output j has the mean k·weights[:, j] and the
    variance noise[j] * (1 + k·spread·k)."""

    chosen: Array
    weights: Array
    spread: Array
    noise: Array


def fit(design: Array, targets: Array, max_vectors: int, max_moves: int) -> Posterior:
    """Rows are examples. The columns of `design` are basis functions; of `targets`, outputs."""
    gram, reach = design.T @ design, targets.T @ design
    return Posterior(*_fit(gram, reach, targets, max_vectors, max_moves))


@njit(cache=True, fastmath=True)
def _change(
    gram: Array, beta: float, factors: Array, steps: Array, count: int, m: int, variance: float
) -> None:
    """Add to one weight's prior variance. That changes the targets' covariance by rank one.

    The rows of `factors` are each function's sparsity factor S, then its quality factor Q for each
    output. `steps` holds the `count` earlier changes, as rows that end in their weights.
    """
    size, step = len(gram), steps[count]
    for i in range(size):
        step[i] = beta * gram[m, i]
    for earlier in range(count):
        weight, other = steps[earlier, size] * steps[earlier, m], steps[earlier]
        for i in range(size):
            step[i] -= weight * other[i]
    share = step[size] = variance / (1 + variance * step[m])
    for i in range(size):
        factors[0, i] -= share * step[i] * step[i]
    for row in range(1, len(factors)):
        weight = share * factors[row, m]
        for i in range(size):
            factors[row, i] -= weight * step[i]


@njit(cache=True, fastmath=True)
def _restart(
    gram: Array, reach: Array, beta: float, alpha: Array, factors: Array, steps: Array
) -> int:
    """The factors for a new noise. Returns the number of functions in use."""
    for m in range(len(gram)):
        factors[0, m] = beta * gram[m, m]
        for out in range(len(reach)):
            factors[1 + out, m] = beta * reach[out, m]
    count = 0
    for m in range(len(gram)):
        if alpha[m]:
            _change(gram, beta, factors, steps, count, m, 1 / alpha[m])
            count += 1
    return count


@njit(cache=True, fastmath=True, error_model="numpy")
def _best_move(factors: Array, alpha: Array, room: bool) -> tuple[int, float]:
    """The function to change and its new precision, or -1 if no change is worth making."""
    best, best_alpha, best_gain, best_ratio = -1, 0.0, MIN_GAIN, 1.0
    for m in range(len(alpha)):
        s, q2, gain = factors[0, m], 0.0, 0.0
        for row in range(1, len(factors)):
            q2 += factors[row, m] ** 2 / (len(factors) - 1)
        if s <= 0 or (alpha[m] <= s if alpha[m] else not room or q2 <= best_ratio * s):
            continue
        if alpha[m]:  # the factors as they would be without it, and the loss in dropping it
            without = alpha[m] / (alpha[m] - s)
            s, q2 = s * without, q2 * without * without
            gain = math.log(without) - q2 / (alpha[m] + s)
        else:
            best_ratio = q2 / s  # an unused function's gain rises with it
        if q2 > s:
            gain += (q2 - s) / s - math.log(q2 / s)
        if gain > best_gain:
            best, best_alpha, best_gain = m, s * s / (q2 - s) if q2 > s else 0.0, gain
    return best, best_alpha


@njit(cache=True, fastmath=True)
def _noise(reach: Array, examples: int, beta: float, alpha: Array, factors: Array) -> Array:
    """Each output's residual variance, as a share of its mean square."""
    errors, freedom = np.full(len(reach), float(examples)), float(examples)
    for m in range(len(alpha)):
        if alpha[m]:
            freedom -= factors[0, m] / alpha[m]
            for out in range(len(reach)):
                quality = factors[1 + out, m]  # the weight's mean, times its precision
                errors[out] -= quality / alpha[m] * (reach[out, m] + quality / beta)
    for out in range(len(reach)):
        errors[out] = max(errors[out] / freedom, MIN_NOISE)
    return errors


@njit(cache=True, fastmath=True)
def _spread(gram: Array, chosen: Array, alpha: Array, beta: float) -> Array:
    """(diag alpha / beta + Gram)^-1 over the chosen functions."""
    count = len(chosen)
    spread = np.empty((count, count))
    for i in range(count):
        for j in range(count):
            spread[i, j] = gram[chosen[i], chosen[j]]
        spread[i, i] += alpha[chosen[i]] / beta
    for k in range(count):  # Gauss-Jordan in place: a positive definite matrix needs no pivoting
        pivot = 1 / spread[k, k]
        spread[k, k] = 1
        for j in range(count):
            spread[k, j] *= pivot
        for i in range(count):
            if i != k:
                factor, spread[i, k] = spread[i, k], 0
                for j in range(count):
                    spread[i, j] -= factor * spread[k, j]
    return spread


@njit(cache=True, fastmath=True)
def _search(
    gram: Array, reach: Array, examples: int, max_vectors: int, max_moves: int
) -> tuple[Array, float, Array]:
    """Each weight's prior precision, or 0 if it is unused; the noise's precision; the factors."""
    alpha, beta = np.zeros(len(gram)), 20.0
    factors = np.empty((1 + len(reach), len(gram)))
    steps = np.empty((max_vectors + FIRST_MOVES, len(gram) + 1))
    used = count = _restart(gram, reach, beta, alpha, factors, steps)
    for move in range(1, max_moves + 1):
        m, precision = _best_move(factors, alpha, used < max_vectors)
        if m >= 0:
            before, after = 1 / alpha[m] if alpha[m] else 0, 1 / precision if precision else 0
            _change(gram, beta, factors, steps, count, m, after - before)
            alpha[m], count, used = precision, count + 1, used + (after > 0) - (before > 0)
        elif move > FIRST_MOVES + NOISE_MOVES and count == used:
            break
        if move >= FIRST_MOVES and (move - FIRST_MOVES) % NOISE_MOVES == 0:
            beta = len(reach) / _noise(reach, examples, beta, alpha, factors).sum()
            count = _restart(gram, reach, beta, alpha, factors, steps)
    return alpha, beta, factors


@njit(
    "Tuple((i8[::1], f8[:, ::1], f8[:, ::1], f8[::1]))(f8[:, ::1], f8[:, ::1], f8[:, :], i8, i8)",
    cache=True,
    fastmath=True,
)
def _fit(
    gram: Array, reach: Array, targets: Array, max_vectors: int, max_moves: int
) -> tuple[Array, Array, Array, Array]:
    """The search is on outputs with a mean square of 1, so that each has the same say."""
    examples, outputs = targets.shape
    scales = np.empty(outputs)
    for out in range(outputs):
        total = 1e-24
        for example in range(examples):
            total += targets[example, out] ** 2
        scales[out] = math.sqrt(total / examples)
        for m in range(len(gram)):
            reach[out, m] /= scales[out]
    alpha, beta, factors = _search(gram, reach, examples, max_vectors, max_moves)
    noise, chosen = _noise(reach, examples, beta, alpha, factors), np.nonzero(alpha)[0].copy()
    weights = np.empty((len(chosen), outputs))
    for out in range(outputs):
        noise[out] *= scales[out] ** 2
        for i in range(len(chosen)):
            weights[i, out] = scales[out] * factors[1 + out, chosen[i]] / alpha[chosen[i]]
    return chosen, weights, _spread(gram, chosen, alpha, beta), noise
