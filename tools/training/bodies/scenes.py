"""Labelled scenes for the person detector: mosaics of photos, with crowds and posts pasted in.

A person is a row of left, top, right, bottom and score. One who is partly behind something pasted
keeps their whole box, since a counting line tests the feet.
"""

import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, product
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Array, Image
from tools.training.bodies.photos import DOUBTFUL, SOURCES, SURE, decoded, load
from tools.training.camera import degraded, log_uniform

SIZE = (256, 224)
LEAST_PX = 17  # a smaller person is not taught at all
LEAST_SHOWN, MOST_ENLARGEMENT = 0.3, 2.4
_NOBODY = np.zeros((0, 5), "f4")
# A person's rough outline, for crops that have no mask.
_OUTLINE = cv2.resize(
    np.array([[0, 1, 3, 3, 1, 0], *[[1, 3, 3, 3, 3, 1]] * 2, *[[2, 3, 3, 3, 3, 2]] * 6], "u1") * 85,
    (24, 72),
)


class SceneMaker:
    def __init__(self, work: Path) -> None:
        labels = pickle.loads((work / "bodies/labels.pickle").read_bytes())
        with ThreadPoolExecutor() as pool:
            names = ("cutouts", "passers", *SOURCES)
            sets = {name: list(pool.map(decoded, load(work, name))) for name in names}
        self._cutouts, self._passers = sets["cutouts"], sets["passers"]
        self._photos = [
            (sets[name][i], rows) for name in SOURCES for i, rows in labels[name].items()
        ]
        shares = [s.share / len(labels[name]) for name, s in SOURCES.items() for _ in labels[name]]
        self._ends = np.cumsum(shares) / sum(shares)
        self._empty = [photo for photo in self._photos if not len(photo[1])]

    def __call__(self, rng: Generator) -> tuple[Image, Array]:
        image, people = np.empty((SIZE[1], SIZE[0], 3), "u1"), [_NOBODY]
        kind = rng.random()
        counts = (1, 1) if kind < 0.42 else (2, rng.integers(1, 3)) if kind < 0.75 else (3, 3)
        xs, ys = (_cuts(side, count, rng) for side, count in zip(SIZE, counts, strict=True))
        for (left, right), (top, bottom) in product(pairwise(xs), pairwise(ys)):
            photo = self._backdrop(rng) if kind < 0.13 else self._any(rng)
            image[top:bottom, left:right], found = _tile(*photo, (right - left, bottom - top), rng)
            people.append(found + np.array([left, top, left, top, 0], "f4"))
        found, front = np.concatenate(people), np.zeros(image.shape[:2], "u1")
        real = len(found)
        if kind < 0.11 or rng.random() < 0.2:
            found = np.concatenate([found, self._crowd(image, front, rng)])
        for _ in range(rng.integers(1, 4) * (rng.random() < 0.35)):
            self._post(image, front, rng)
        _doubt_hidden(found, front, real)
        if rng.random() < 0.08:  # as a frame is padded
            rows = rng.integers(SIZE[1] - 32, SIZE[1])
            image[rows:], found = 0, _clipped(found, (SIZE[0], rows))
        if rng.random() < 0.15:
            image = image[..., rng.permutation(3)].copy()
        small = np.maximum(found[:, 3] - found[:, 1], found[:, 2] - found[:, 0]) < LEAST_PX
        found[small, 4] = DOUBTFUL
        return degraded(image, rng) if rng.random() < 0.75 else image, found

    def _any(self, rng: Generator) -> tuple[Image, Array]:
        return self._photos[min(np.searchsorted(self._ends, rng.random()), len(self._photos) - 1)]

    def _backdrop(self, rng: Generator) -> tuple[Image, Array]:
        return self._empty[rng.integers(len(self._empty))]

    def _crowd(self, image: Image, front: Image, rng: Generator) -> Array:
        """People in groups, the far ones first. Each marks its place in `front` with its number."""
        tall = log_uniform(rng, 22, 70 if rng.random() < 0.6 else 210)
        steep = rng.uniform(0.2, 1) * (rng.random() < 0.25)
        feet: list[complex] = []
        for _ in range(rng.integers(1, 3 + 500 / tall)):
            spot = complex(rng.uniform(0, SIZE[0]), rng.uniform(0.7 * tall, SIZE[1] + 0.2 * tall))
            beside = tall * complex(rng.normal(0, 0.3), rng.normal(0, 0.15))
            feet.append(feet[-1] + beside if feet and rng.random() < 0.5 else spot)
        people = [_NOBODY]
        for foot in sorted(feet, key=lambda foot: foot.imag):
            height = tall * rng.uniform(0.88, 1.12) * (0.8 + 0.4 * foot.imag / SIZE[1])
            decoy = rng.random() < 0.15  # so that a pasted edge is no sign of a person
            cutout = self._cutout(height, decoy, rng)
            box = _paste(
                image,
                front,
                _viewed(cutout, height, steep, rng),
                foot,
                255 if decoy else len(people),
            )
            if not decoy:
                people.append(np.array([[*box, 1]], "f4"))
        return np.concatenate(people)

    def _cutout(self, height: float, decoy: bool, rng: Generator) -> Image:
        if height < 90 and rng.random() < 0.3:
            crop = self._passers[rng.integers(len(self._passers))]
            cutout = np.dstack([crop, cv2.resize(_OUTLINE, crop.shape[1::-1])])
        else:
            cutout = self._cutouts[rng.integers(len(self._cutouts))].copy()
        if decoy:
            patch = _tile(*self._backdrop(rng), cutout.shape[1::-1], rng)[0]
            return np.dstack([patch, cv2.resize(_OUTLINE, cutout.shape[1::-1])])
        if rng.random() < 0.5:
            cutout[..., :3] = cv2.convertScaleAbs(cutout[..., :3], alpha=rng.uniform(0.3, 1))
        return cutout

    def _post(self, image: Image, front: Image, rng: Generator) -> None:
        size = rng.integers(2, 8), rng.integers(40, SIZE[1])
        if rng.random() < 0.5:
            size = rng.integers(8, 36), rng.integers(8, 30)
        patch = _tile(*self._backdrop(rng), size, rng)[0]
        foot = complex(rng.uniform(0, SIZE[0]), rng.uniform(0, SIZE[1]) + size[1] / 2)
        _paste(image, front, cv2.cvtColor(patch, cv2.COLOR_BGR2BGRA), foot, 255)


def _cuts(side: int, count: int, rng: Generator) -> list[int]:
    inner = (np.arange(1, count) + rng.uniform(-0.3, 0.3, count - 1)) * side / count
    return [0, *inner.astype(int).tolist(), side]


def _tile(
    photo: Image, people: Array, size: tuple[int, int], rng: Generator
) -> tuple[Image, Array]:
    height, width = photo.shape[:2]
    stretch = log_uniform(rng, 0.85, 1.25)
    least = max(size[0] / width / stretch, size[1] / height)
    zoom = least * (max(min(MOST_ENLARGEMENT / least, 2.6), 1) ** rng.random() ** 1.5)
    half = np.array(size) / (2 * zoom * stretch, 2 * zoom)
    centre = rng.random(2) * (width, height)
    if len(people) and rng.random() < 0.7:
        left, top, right, bottom, _ = people[rng.integers(len(people))]
        centre = ((left + right) / 2, (2 * top + bottom) / 3) + rng.uniform(-0.8, 0.8, 2) * half
    centre = np.minimum(np.maximum(centre, half), (width, height) - half)
    shrink = 1
    while zoom * shrink < 0.65 and min(photo.shape[:2]) > 8:  # warpAffine does not average
        photo, shrink = cv2.resize(photo, None, fx=0.5, fy=0.5), 2 * shrink
    angle = rng.normal(0, 0.15) * (rng.random() < 0.25)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = turn * (zoom * stretch * (1 if rng.random() < 0.5 else -1), zoom)
    shift = np.array(size) / 2 - linear @ centre
    matrix = np.column_stack([linear * shrink, shift + linear.sum(1) * shrink / 2 - 0.5])
    tile = cv2.warpAffine(photo, matrix, size, borderMode=cv2.BORDER_REPLICATE)
    centres = (people[:, :2] + people[:, 2:4]) / 2 @ linear.T + shift
    halves = np.sqrt(((people[:, 2:4] - people[:, :2]) / 2) ** 2 @ linear.T**2)  # of an ellipse
    return tile, _clipped(np.column_stack([centres - halves, centres + halves, people[:, 4]]), size)


def _clipped(people: Array, size: tuple[int, int]) -> Array:
    inside = np.clip(people, 0, [*size, *size, 1]).astype("f4")
    sides, whole = inside[:, 2:4] - inside[:, :2], people[:, 2:4] - people[:, :2]
    scrap = (sides.prod(1) < LEAST_SHOWN * whole.prod(1)) & (sides.min(1) < 60)
    inside[scrap, 4] = DOUBTFUL
    kept: Array = inside[sides.min(1) > 1]
    return kept


def _viewed(cutout: Image, height: float, steep: float, rng: Generator) -> Image:
    """From above, a body is short, leans, and narrows toward the feet."""
    width = height * cutout.shape[1] / cutout.shape[0] * rng.uniform(0.9, 1.25)
    size = max(round(width), 2), round(height)
    cutout = cv2.resize(cutout, size, interpolation=cv2.INTER_AREA)
    if rng.random() < 0.5:
        cutout = cv2.flip(cutout, 1)
    if not steep:
        return cutout
    corners = np.array([0, 1, 1 + 1j, 1j])
    corners = corners.real * size[0] + 1j * corners.imag * size[1]
    wide, narrow, short = 0.5 + 0.3 * steep, 0.5 - 0.2 * steep, 1j * height * (1 - 0.4 * steep)
    seen = np.array([-wide, wide, narrow, -narrow]) * width + np.array([0, 0, short, short])
    seen *= np.exp(1j * rng.normal(0, 0.45 * steep))
    seen -= complex(seen.real.min(), seen.imag.min())
    matrix = cv2.getPerspectiveTransform(
        *(z.view(float).reshape(4, 2).astype("f4") for z in (corners, seen))
    )
    cutout = cv2.warpPerspective(
        cutout, matrix, (int(seen.real.max()) + 2, int(seen.imag.max()) + 2)
    )
    x, y, w, h = cv2.boundingRect((cutout[..., 3] > 60).astype("u1"))
    return cutout[y : y + max(h, 1), x : x + max(w, 1)]


def _paste(image: Image, front: Image, cutout: Image, foot: complex, mark: int) -> list[int]:
    """Returns its box, which is moved to lie mostly in the picture, and clipped."""
    height, width = cutout.shape[:2]
    left = min(max(round(foot.real - width / 2), -(width // 2)), SIZE[0] - 1 - width // 2)
    top = min(max(round(foot.imag - height), -(height // 4)), SIZE[1] - 1 - height // 2)
    x, y = max(left, 0), max(top, 0)
    part = cutout[y - top : SIZE[1] - top, x - left : SIZE[0] - left]
    region = np.s_[y : y + part.shape[0], x : x + part.shape[1]]
    cover = part[..., 3].astype("f4") / 255
    image[region] = cv2.blendLinear(part[..., :3].copy(), image[region], cover, 1 - cover)
    front[region][cover > 0.5] = mark
    return [x, y, x + part.shape[1], y + part.shape[0]]


def _doubt_hidden(people: Array, front: Image, real: int) -> None:
    """The first `real` people are the photos' own, and behind everything that was pasted."""
    for index, person in enumerate(people):
        left, top, right, bottom = person[:4].astype(int)
        covered = front[top : bottom + 1, left : right + 1] > max(index + 1 - real, 0)
        if person[4] >= SURE and covered.mean() > 0.5:
            person[4] = DOUBTFUL
