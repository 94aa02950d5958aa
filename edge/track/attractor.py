"""Gorodnichy's binary attractor network: a short-term memory that tells faces apart.

A neuron is +1 or -1. The receptors are three binary planes of a 24x24 chip, and each name tag has
one more neuron. The synapses are the pseudo-inverse matrix of the learnt patterns, kept as an
orthonormal basis of their span, which gives the same potentials in far less memory.
"""

import numpy as np
from numba import njit

from edge.arrays import Array, Image

CHIP_PX = 24
EYES = np.array([6.5 + 6.5j, 18.5 + 6.5j])
RECEPTORS = 3 * CHIP_PX**2
DESATURATION = 0.15  # what is left of each neuron's synapse with itself
NOVELTY = 0.05  # the share of a pattern's energy that has to lie outside the memory
MAX_STEPS = 30


@njit("f4[::1](u1[:, ::1])", cache=True)
def receptors(chip: Image) -> Array:
    """Brighter than the chip's mean; rising to the right; rising downwards."""
    planes, mean, last = np.empty((3, CHIP_PX, CHIP_PX), np.float32), chip.mean(), CHIP_PX - 1
    for y in range(CHIP_PX):
        for x in range(CHIP_PX):
            planes[0, y, x] = 1 if chip[y, x] >= mean else -1
            planes[1, y, x] = 1 if chip[y, min(x + 1, last)] >= chip[y, max(x - 1, 0)] else -1
            planes[2, y, x] = 1 if chip[min(y + 1, last), x] >= chip[max(y - 1, 0), x] else -1
    return planes.ravel()


@njit("f4[::1](f4[:, ::1], f4[::1])", cache=True, fastmath=True)
def _projected(basis: Array, state: Array) -> Array:
    result = np.zeros_like(state)
    for row in range(len(basis)):
        share = np.float32(0)
        for i in range(len(state)):
            share += basis[row, i] * state[i]
        for i in range(len(state)):
            result[i] += share * basis[row, i]
    return result


@njit("f4[::1](f4[:, ::1], f4[::1], f4[::1])", cache=True)
def _settled(basis: Array, diagonal: Array, state: Array) -> Array:
    """All neurons update together, to a fixed point or a cycle of two. Returns the potentials."""
    potentials, before = state.copy(), state.copy()
    for _ in range(MAX_STEPS):
        potentials = _projected(basis, state)
        changed = cycling = 0
        for i in range(len(state)):
            potentials[i] -= (1 - DESATURATION) * diagonal[i] * state[i]
            fired = 1 if potentials[i] >= 0 else -1
            changed, cycling = changed + (fired != state[i]), cycling + (fired == before[i])
            before[i], state[i] = state[i], fired
        if not changed or cycling == len(state):
            break
    return potentials


class Attractor:
    def __init__(self, tags: int, capacity: int) -> None:
        """It holds at most `capacity` patterns."""
        self._basis = np.zeros((capacity, RECEPTORS + tags), "f4")
        self._diagonal = np.zeros(RECEPTORS + tags, "f4")
        self.size = 0

    def pattern(self, stimulus: Array, tag: int | None = None) -> Array:
        state = np.full(len(self._diagonal), -1, "f4")
        state[:RECEPTORS] = stimulus
        if tag is not None:
            state[RECEPTORS + tag] = 1
        return state

    def learn(self, stimulus: Array, tag: int) -> bool:
        """The projection rule. Returns whether the pattern was novel, and there was room."""
        state = self.pattern(stimulus, tag)
        state -= _projected(self._basis[: self.size], state)
        energy = float(state @ state)
        if energy < NOVELTY * len(state) or self.size == len(self._basis):
            return False
        self._basis[self.size] = state / energy**0.5
        self._diagonal += self._basis[self.size] ** 2
        self.size += 1
        return True

    def recall(self, stimulus: Array) -> Array:
        """Each name tag's potential in the attractor that the stimulus falls into."""
        potentials = _settled(self._basis[: self.size], self._diagonal, self.pattern(stimulus))
        tags: Array = potentials[RECEPTORS:]
        return tags
