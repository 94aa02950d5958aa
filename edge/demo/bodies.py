"""A drawn body, to go under a head of the demo's scene. Lengths are in eye distances."""

import cmath
import math

import cv2
import numpy as np

from edge.arrays import Image
from edge.geometry import Box

Colour = tuple[int, int, int]
Outfit = tuple[Colour, Colour]  # shirt and trousers, as B, G, R
SKIN, HAIR, SHOES = (135, 160, 205), (35, 45, 65), (30, 30, 35)
_FINE = 4  # bits of a pixel


def body_box(head: complex, unit: float) -> Box:
    return Box(head.real - 4.2 * unit, head.imag - 2.4 * unit, 8.4 * unit, 26.4 * unit)


def draw_body(image: Image, head: complex, unit: float, outfit: Outfit, stride: float) -> None:
    """`stride` is the phase of its walk, in radians."""
    shirt, trousers = outfit

    def limb(start: complex, stop: complex, widths: tuple[float, float], colour: Colour) -> None:
        across = 0.5j * (stop - start) / abs(stop - start)
        for share, light in ((1.0, 0.7), (0.65, 0.9), (0.3, 1.05)):  # shading makes it round
            a, b = (across * share * width for width in widths)
            outline = np.array([start - a, start + a, stop + b, stop - b]) * unit + head
            corners = (outline.view(float).reshape(4, 2) * (1 << _FINE)).astype("i4")
            cv2.fillConvexPoly(image, corners, [light * c for c in colour], cv2.LINE_AA, _FINE)

    for side in (-1, 1):
        swing = 0.06 * side * math.sin(stride)
        hip, shoulder = 1.15 * side + 11j, 2.6 * side + 3.3j
        knee = hip + cmath.rect(6.2, math.pi / 2 - 0.04 * side + swing)
        ankle = knee + cmath.rect(6, math.pi / 2 + 2 * swing)
        limb(hip, knee + 0.2j, (2.6, 1.9), trousers)
        limb(knee, ankle, (1.9, 1.3), trousers)
        limb(ankle, ankle + 0.8j, (1.2, 1.9), SHOES)
        elbow = shoulder + cmath.rect(4.6, math.pi / 2 - 0.2 * side - swing)
        wrist = elbow + cmath.rect(4, math.pi / 2 + 0.03 * side - 2 * swing)
        limb(shoulder, elbow + 0.2j, (1.7, 1.4), shirt)
        limb(elbow, wrist, (1.4, 1.0), shirt)
        limb(wrist, wrist + 1.4j, (0.9, 0.7), SKIN)
    limb(1j, 3j, (1.5, 1.7), SKIN)
    limb(2.3j, 3.5j, (2.0, 6.2), shirt)
    limb(3.4j, 11.6j, (5.6, 4.7), shirt)


def draw_hair(image: Image, head: complex, unit: float) -> None:
    """The back of the head."""
    shape = (head.real, head.imag - 0.3 * unit), (3.1 * unit, 4.1 * unit), 0.0
    cv2.ellipse(image, shape, HAIR, cv2.FILLED, cv2.LINE_AA)
