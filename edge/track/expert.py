"""The displacement expert of Williams, Blake and Cipolla: an RVM that reads a misplaced patch
and says how to move it back.

A pose is x, y, the logarithm of the size, and the roll. A patch is a small grey square with zero
mean and unit length, so the dot product of two is their correlation.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from edge.arrays import Array, Image
from edge.track import kalman, rvm

X, Y, LOG_SIZE, ROLL = range(4)
PATCH_PX = 16
PATCH_REACH = 1.3  # the patch's side, in face sizes
EXAMPLES, MAX_VECTORS, MAX_MOVES = 80, 20, 26
MAX_ITERATIONS = 4
MEDIAN_HALVINGS = 11  # of the range of correlations
SETTLED_SHIFT = 0.015  # in face sizes
MIN_GRIP = 0.6  # correlation with the training patch, under which the face is lost
# How much a head's rates change in a second; x and y are in face sizes.
AGITATION = (4.0, 4.0, 0.35, 0.8)
RATE_MEMORY_S = 0.5  # an unseen head does not keep its speed for long


def _displacements() -> Array:
    """The simulated errors of pose: the same for every face, and in opposite pairs."""
    rng = np.random.default_rng(0)
    half = rng.uniform(-1, 1, (EXAMPLES // 2, 4)) * (0.3, 0.3, 0.1, math.radians(12))
    half[:, :2] *= np.sqrt(rng.random((len(half), 1)))
    return np.concatenate([half, -half])


_NOWHERE = np.zeros((1, 4))
_DISPLACEMENTS = np.concatenate([_NOWHERE, _displacements()])
_CORRECTIONS = -_DISPLACEMENTS[1:]
_ROWS, _COLUMNS = (np.mgrid[:PATCH_PX, :PATCH_PX].reshape(2, -1) - (PATCH_PX - 1) / 2).astype("f4")


class Expert(NamedTuple):
    seed: Array  # the patch at the true pose
    vectors: Array
    sharpness: float  # the kernel is exp(sharpness * (correlation - 1))
    weights: Array
    spread: Array
    noise: Array


def train(grey: Image, pose: Array) -> Expert:
    patches = sample(grey, pose, _DISPLACEMENTS)
    examples = patches[1:]
    exponents = examples @ examples.T
    sharpness = _sharpen(exponents)
    found = rvm.fit(np.exp(exponents).astype("f8"), _CORRECTIONS, MAX_VECTORS, MAX_MOVES)
    seed, vectors = patches[0].copy(), examples[found.chosen]
    _steady(found.weights, seed, vectors, sharpness)
    return Expert(seed, vectors, sharpness, found.weights, found.spread, found.noise)


def patch_at(grey: Image, pose: Array) -> Array:
    patch: Array = sample(grey, pose, _NOWHERE)[0]
    return patch


@njit(cache=True, fastmath=True)
def _dot(a: Array, b: Array) -> float:
    total = np.float32(0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return float(total)


@njit(cache=True, fastmath=True)
def _answer(
    patch: Array, vectors: Array, sharpness: float, weights: Array, kernel: Array, move: Array
) -> None:
    """Fill in the kernel's values for a patch, and the move that they ask for."""
    for i in range(len(vectors)):
        kernel[i] = math.exp(sharpness * (_dot(patch, vectors[i]) - 1))
    for axis in range(4):
        move[axis] = 0
        for i in range(len(vectors)):
            move[axis] += kernel[i] * weights[i, axis]


@njit("f8(f4[:, ::1])", cache=True, fastmath=True)
def _sharpen(correlations: Array) -> float:
    """Turn them into the exponents of a Gaussian half as wide as the median distance."""
    values, low, high = correlations.ravel(), np.float32(-1), np.float32(1)
    for _ in range(MEDIAN_HALVINGS):
        middle, above = np.float32((low + high) / 2), 0
        for i in range(len(values) // 2):  # the other half is of the opposite displacements
            above += values[i] > middle
        low, high = (middle, high) if above > len(values) // 4 else (low, middle)
    sharpness = np.float32(2 / (1 - low))
    for i in range(len(values)):
        values[i] = sharpness * (values[i] - np.float32(1))
    return float(sharpness)


@njit("void(f8[:, ::1], f4[::1], f4[:, ::1], f8)", cache=True, fastmath=True)
def _steady(weights: Array, seed: Array, vectors: Array, sharpness: float) -> None:
    """The least change of weights that leaves a face at rest exactly where it is."""
    kernel, drift, energy = np.empty(len(vectors)), np.empty(4), 1e-12
    _answer(seed, vectors, sharpness, weights, kernel, drift)
    for value in kernel:
        energy += value * value
    for i in range(len(vectors)):
        for axis in range(4):
            weights[i, axis] -= kernel[i] * drift[axis] / energy


@njit(cache=True, fastmath=True)
def _fill(grey: Image, pose: Array, patch: Array) -> None:
    """Each value blends four pixels. On a large face they are spaced out, against aliasing."""
    f4 = np.float32
    step = math.exp(pose[LOG_SIZE]) * PATCH_REACH / PATCH_PX
    cos, sin = f4(step * math.cos(pose[ROLL])), f4(step * math.sin(pose[ROLL]))
    height, width = grey.shape
    gap = max(min(int(step / 2), height - 1, width - 1), 1)
    right, bottom = f4(width - gap - 0.01), f4(height - gap - 0.01)
    x0, y0, inset, share = (
        f4(pose[X] - gap / 2),
        f4(pose[Y] - gap / 2),
        f4((gap - 1) / 2),
        f4(1 / gap),
    )
    # Only the reading of pixels cannot be vectorised, so it has a loop of its own. Unsigned
    # offsets spare numba its check for negative ones.
    pixels, across, down = grey.ravel(), np.uint32(gap), np.uint32(gap * width)
    size, total = PATCH_PX * PATCH_PX, f4(0)
    places, corners = np.empty(size, np.uint32), np.empty((4, size), np.uint8)
    shares = np.empty((2, size), np.float32)
    for i in range(size):
        x = min(max(x0 + _COLUMNS[i] * cos - _ROWS[i] * sin, f4(0)), right)
        y = min(max(y0 + _COLUMNS[i] * sin + _ROWS[i] * cos, f4(0)), bottom)
        left, top = np.int32(x), np.int32(y)
        shares[0, i], shares[1, i] = (inset + x - f4(left)) * share, (inset + y - f4(top)) * share
        places[i] = top * width + left
    for i in range(size):
        at = places[i]
        corners[0, i], corners[1, i] = pixels[at], pixels[at + across]
        corners[2, i], corners[3, i] = pixels[at + down], pixels[at + down + across]
    for i in range(size):
        upper, lower = f4(corners[0, i]), f4(corners[2, i])
        upper += (f4(corners[1, i]) - upper) * shares[0, i]
        lower += (f4(corners[3, i]) - lower) * shares[0, i]
        patch[i] = upper + (lower - upper) * shares[1, i]
        total += patch[i]
    mean = np.float32(total / len(patch))
    for i in range(len(patch)):
        patch[i] -= mean
    gain = np.float32(1 / math.sqrt(_dot(patch, patch) + 1))
    for i in range(len(patch)):
        patch[i] *= gain


@njit(cache=True)
def _displace(pose: Array, move: Array) -> None:
    """`move` is in the face's own axes and sizes."""
    size = math.exp(pose[LOG_SIZE])
    cos, sin = size * math.cos(pose[ROLL]), size * math.sin(pose[ROLL])
    pose[X] += move[X] * cos - move[Y] * sin
    pose[Y] += move[X] * sin + move[Y] * cos
    pose[LOG_SIZE] += move[LOG_SIZE]
    pose[ROLL] += move[ROLL]


@njit("f4[:, ::1](u1[:, ::1], f8[:], f8[:, ::1])", cache=True)
def sample(grey: Image, pose: Array, moves: Array) -> Array:
    """The patch at each displacement of the pose."""
    patches, moved = np.empty((len(moves), PATCH_PX * PATCH_PX), np.float32), np.empty(4)
    for index in range(len(moves)):
        for axis in range(4):
            moved[axis] = pose[axis]
        _displace(moved, moves[index])
        _fill(grey, moved, patches[index])
    return patches


@njit("void(f8[:, ::1], f8)", cache=True)
def coast(state: Array, dt_s: float) -> None:
    size = math.exp(state[LOG_SIZE, kalman.VALUE])
    for axis in range(4):
        agitation = AGITATION[axis] * (size if axis <= Y else 1.0)
        kalman.predict(state, axis, dt_s, agitation, RATE_MEMORY_S)


@njit(
    "f8(u1[:, ::1], f8[:, ::1], f4[::1], f4[:, ::1], f8, f8[:, ::1], f8[:, ::1], f8[::1])",
    cache=True,
    fastmath=True,
)
def step(
    grey: Image,
    state: Array,
    seed: Array,
    vectors: Array,
    sharpness: float,
    weights: Array,
    spread: Array,
    noise: Array,
) -> float:
    """Correct a predicted Kalman state by an expert's estimate, and return its grip.

    Far from every training patch the predictive variance is small, not large. So it weighs the
    measurement, but only the grip says whether there is one.
    """
    pose, move, kernel = np.empty(4), np.empty(4), np.empty(len(vectors))
    patch = np.empty(len(seed), np.float32)
    for axis in range(4):
        pose[axis] = state[axis, kalman.VALUE]
    for _ in range(MAX_ITERATIONS):
        _fill(grey, pose, patch)
        _answer(patch, vectors, sharpness, weights, kernel, move)
        _displace(pose, move)
        if math.hypot(move[X], move[Y]) < SETTLED_SHIFT:
            break
    _fill(grey, pose, patch)
    grip = _dot(patch, seed)
    if grip >= MIN_GRIP:
        doubt = 1.0
        for i in range(len(vectors)):
            for j in range(len(vectors)):
                doubt += kernel[i] * spread[i, j] * kernel[j]
        for axis in range(4):
            unit = math.exp(2 * pose[LOG_SIZE]) if axis <= Y else 1.0
            kalman.correct(state, axis, pose[axis], noise[axis] * doubt * unit)
    return grip
