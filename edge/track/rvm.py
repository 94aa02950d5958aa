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


class Posterior(NamedTuple):
    """For kernel values k at the chosen vectors, output j has the mean k·weights[:, j] and the
    variance noise[j] * (1 + k·spread·k)."""

    chosen: Array
    weights: Array
    spread: Array
    noise: Array


def fit(design: Array, targets: Array, max_vectors: int, max_moves: int) -> Posterior:
    """Rows are examples. The columns of `design` are basis functions; of `targets`, outputs."""
    scale = np.sqrt((targets * targets).mean(0)) + 1e-12
    unit_targets = targets / scale
    alpha = np.zeros(design.shape[1])  # each weight's prior precision; 0 marks an unused one
    chosen = np.zeros(max_vectors, np.int64)
    sigma = np.zeros((max_vectors, max_vectors))
    mean = np.zeros((targets.shape[1], max_vectors))
    gram, reach = design.T @ design, unit_targets.T @ design
    count, beta, freedom = _search(gram, reach, len(design), max_moves, alpha, chosen, sigma, mean)
    weights = mean[:, :count].T * scale
    residual = targets - design[:, chosen[:count]] @ weights
    noise = (residual * residual).sum(0) / freedom
    return Posterior(chosen[:count], weights.copy(), sigma[:count, :count] * beta, noise)


@njit(cache=True, fastmath=True)
def _posterior(
    gram: Array,
    reach: Array,
    alpha: Array,
    beta: float,
    chosen: Array,
    count: int,
    sigma: Array,
    mean: Array,
) -> None:
    """Sigma = (diag alpha + beta Gram)^-1 over the chosen functions, and the weights' means."""
    for i in range(count):
        for j in range(count):
            sigma[i, j] = beta * gram[chosen[i], chosen[j]]
        sigma[i, i] += alpha[chosen[i]]
    for k in range(count):  # Gauss-Jordan in place: a positive definite matrix needs no pivoting
        pivot = 1 / sigma[k, k]
        sigma[k, k] = 1
        for j in range(count):
            sigma[k, j] *= pivot
        for i in range(count):
            if i != k:
                factor, sigma[i, k] = sigma[i, k], 0
                for j in range(count):
                    sigma[i, j] -= factor * sigma[k, j]
    for out in range(len(mean)):
        for i in range(count):
            total = 0.0
            for j in range(count):
                total += sigma[i, j] * reach[out, chosen[j]]
            mean[out, i] = beta * total


@njit(cache=True, fastmath=True)
def _factors(
    gram: Array, reach: Array, beta: float, chosen: Array, count: int, sigma: Array, mean: Array
) -> Array:
    """Each function's sparsity factor S, and its quality factor Q², averaged over the outputs."""
    size = len(gram)
    factors, row = np.zeros((2, size)), np.zeros(size)
    for m in range(size):
        factors[0, m] = beta * gram[m, m]
    for i in range(count):
        for m in range(size):
            row[m] = 0
        for j in range(i + 1):
            weight, other = sigma[i, j] * (1 + (j < i)), gram[chosen[j]]
            for m in range(size):
                row[m] += weight * other[m]
        for m in range(size):
            factors[0, m] -= beta * beta * row[m] * gram[chosen[i], m]
    for out in range(len(mean)):
        for m in range(size):
            row[m] = reach[out, m]
        for i in range(count):
            weight, other = mean[out, i], gram[chosen[i]]
            for m in range(size):
                row[m] -= weight * other[m]
        for m in range(size):
            factors[1, m] += beta * beta * row[m] * row[m] / len(mean)
    return factors


@njit(cache=True)
def _best_move(factors: Array, alpha: Array, room: bool) -> tuple[int, float]:
    """The function to change and its new precision, or -1 if no change is worth making."""
    best, best_alpha, best_gain = -1, 0.0, MIN_GAIN
    for m in range(len(alpha)):
        s, q2 = factors[0, m], factors[1, m]
        if s <= 0 or (alpha[m] <= s if alpha[m] else not room or q2 <= s):
            continue
        gain = 0.0
        if alpha[m]:  # the factors as they would be without it, and the loss in dropping it
            without = alpha[m] / (alpha[m] - s)
            s, q2 = s * without, q2 * without * without
            gain = math.log1p(s / alpha[m]) - q2 / (alpha[m] + s)
        if q2 > s:
            gain += (q2 - s) / s - math.log(q2 / s)
        if gain > best_gain:
            best, best_alpha, best_gain = m, s * s / (q2 - s) if q2 > s else 0.0, gain
    return best, best_alpha


@njit(
    "Tuple((i8, f8, f8))(f8[:, ::1], f8[:, ::1], i8, i8, f8[::1], i8[::1], f8[:, ::1], f8[:, ::1])",
    cache=True,
)
def _search(
    gram: Array,
    reach: Array,
    examples: int,
    max_moves: int,
    alpha: Array,
    chosen: Array,
    sigma: Array,
    mean: Array,
) -> tuple[int, float, float]:
    """Returns how many were chosen, the noise's precision and the residual degrees of freedom."""
    count, beta, freedom = 0, 20.0, float(examples)
    for move in range(max_moves):
        factors = _factors(gram, reach, beta, chosen, count, sigma, mean)
        m, precision = _best_move(factors, alpha, count < len(chosen))
        if m < 0 and move > 10:
            break
        if m >= 0:
            alpha[m], count = precision, 0
            for m in range(len(alpha)):
                if alpha[m]:
                    chosen[count] = m
                    count += 1
        if move > 5:  # sooner, all that is not yet explained would pass for noise
            _posterior(gram, reach, alpha, beta, chosen, count, sigma, mean)
            error, freedom = float(examples), float(examples - count)
            for i in range(count):
                freedom += alpha[chosen[i]] * sigma[i, i]
                for out in range(len(mean)):
                    pull = reach[out, chosen[i]] + alpha[chosen[i]] * mean[out, i] / beta
                    error -= mean[out, i] * pull / len(mean)
            beta = 1 / max(error / freedom, MIN_NOISE)
        _posterior(gram, reach, alpha, beta, chosen, count, sigma, mean)
    return count, beta, freedom
