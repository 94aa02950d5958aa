"""Boxes, points and the similarity warps between pictures.

Coordinates are continuous: the first pixel spans 0 to 1. A point is the complex number x + iy,
so that turning and scaling are one multiplication.
"""

import math
from collections.abc import Iterable
from functools import lru_cache
from operator import add
from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Array, Image


class Box(NamedTuple):
    x: float
    y: float
    w: float
    h: float

    @classmethod
    def around(cls, centre: complex, w: float, h: float) -> "Box":
        return cls(centre.real - w / 2, centre.imag - h / 2, w, h)

    @property
    def centre(self) -> complex:
        return complex(self.x + self.w / 2, self.y + self.h / 2)

    @property
    def size(self) -> float:
        """The side of a square with the same area."""
        return math.sqrt(self.w * self.h)

    @property
    def corner(self) -> complex:
        return complex(self.x, self.y)

    def moved(self, by: complex) -> "Box":
        return Box(self.x + by.real, self.y + by.imag, self.w, self.h)

    def part_of(self, image: Image) -> Image:
        """For a box of whole pixels, inside the picture."""
        x, y, w, h = map(int, self)
        return image[y : y + h, x : x + w]

    def scaled(self, sx: float, sy: float) -> "Box":
        return Box(self.x * sx, self.y * sy, self.w * sx, self.h * sy)

    def clipped(self, width: float, height: float) -> "Box":
        x, y, w, h = self
        left, right = min(max(x, 0.0), width), min(max(x + w, 0.0), width)
        top, bottom = min(max(y, 0.0), height), min(max(y + h, 0.0), height)
        return Box(left, top, right - left, bottom - top)

    def shared_area(self, other: "Box") -> float:
        w = min(self.x + self.w, other.x + other.w) - max(self.x, other.x)
        h = min(self.y + self.h, other.y + other.h) - max(self.y, other.y)
        return w * h if w > 0 and h > 0 else 0.0

    def iou(self, other: "Box") -> float:
        shared = self.shared_area(other)
        return shared / (self.w * self.h + other.w * other.h - shared)

    def cover(self, other: "Box") -> float:
        """The share of the smaller box that lies in the larger."""
        return self.shared_area(other) / min(self.w * self.h, other.w * other.h)


class Warp(NamedTuple):
    """Takes point z of a cut-out to `step * z + origin` in the picture that it is cut from."""

    step: complex
    origin: complex

    @classmethod
    def fit(cls, inner: Array, outer: Array) -> "Warp":
        """The least-squares warp that takes the `inner` points to the `outer` ones."""
        sources, targets = inner.tolist(), outer.tolist()  # too few for numpy to pay
        middle, shared, energy = sum(sources) / len(sources), 0j, 0.0
        for source, target in zip(sources, targets, strict=True):
            shared += (source - middle).conjugate() * target
            energy += abs(source - middle) ** 2
        step = shared / energy
        return cls(step, sum(targets) / len(targets) - step * middle)

    @classmethod
    def centred(cls, centre: complex, step: complex, side: int) -> "Warp":
        return cls(step, centre - step * complex(side, side) / 2)

    @property
    def inverse(self) -> "Warp":
        return Warp(1 / self.step, -self.origin / self.step)

    def outward(self, points: Array) -> Array:
        return points * self.step + self.origin

    def inward(self, points: Array) -> Array:
        return (points - self.origin) / self.step

    def cut(self, image: Image, side: int, interpolation: int = cv2.INTER_LINEAR) -> Image:
        """The square cut-out. Beyond the picture, its edge repeats."""
        step, origin = self
        shrink = int(abs(step) + 0.5)
        if shrink > 1:  # warpAffine samples without averaging, which would alias
            middle = origin + step * complex(side, side) / 2
            reach = (abs(step.real) + abs(step.imag)) * side / 2 + 2 * shrink
            left, top = (max(int(at - reach), 0) for at in (middle.real, middle.imag))
            region = image[top : int(middle.imag + reach), left : int(middle.real + reach)]
            rows, columns = region.shape[0] // shrink, region.shape[1] // shrink
            if rows and columns:
                region = region[: rows * shrink, : columns * shrink]
                image = cv2.resize(region, (columns, rows), interpolation=cv2.INTER_AREA)
                step, origin = step / shrink, (origin - complex(left, top)) / shrink
        origin += (step - 1) * (0.5 + 0.5j)  # OpenCV counts from pixel centres
        matrix = np.array(
            [[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]]
        )
        flags = interpolation | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(
            image, matrix, (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE
        )


def hull(boxes: Iterable[tuple[float, float, float, float]]) -> Box:
    xs, ys, ws, hs = zip(*boxes, strict=True)
    left, top = min(xs), min(ys)
    return Box(left, top, max(map(add, xs, ws)) - left, max(map(add, ys, hs)) - top)


def overlaps(a: Array, b: Array) -> Array:
    """The area that each box of `a` shares with each of `b`. Both are rows of x, y, w, h."""
    ends = np.minimum(a[:, None, :2] + a[:, None, 2:], b[:, :2] + b[:, 2:])
    sides = np.maximum(ends - np.maximum(a[:, None, :2], b[:, :2]), 0)
    shared: Array = sides[..., 0] * sides[..., 1]
    return shared


def ious(a: Array, b: Array) -> Array:
    shared = overlaps(a, b)
    iou: Array = shared / (a[:, None, 2] * a[:, None, 3] + b[:, 2] * b[:, 3] - shared)
    return iou


@lru_cache(maxsize=16)
def fitted(width: int, height: int, limit: tuple[int, int]) -> tuple[int, int]:
    """The size that fits inside `limit`, neither stretched nor enlarged."""
    scale = min(1.0, limit[0] / width, limit[1] / height)
    return max(round(width * scale), 1), max(round(height * scale), 1)


def resized(image: Image, size: tuple[int, int]) -> Image:
    """The picture shrunk to `size`, or itself if it has that size."""
    # Halving is many times quicker in OpenCV than averaging by any other ratio.
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    return image if image.shape[1::-1] == size else cv2.resize(image, size)
