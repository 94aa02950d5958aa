"""Crops of people, labelled by who they are, and how a tracker would come to see them."""

from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Image
from tools.training.bodies.networks import CROP_PX
from tools.training.camera import log_uniform

People = list[list[Image]]  # each person's crops
_LEVELS = np.arange(256, dtype="f4")[:, None] / 255


def read_people(folder: Path) -> People:
    """From files whose names begin with the person's four digits."""
    people = defaultdict(list)
    for path in sorted(folder.glob("*.[jp][pn]g")):
        people[path.name[:4]].append(np.asarray(cv2.imread(str(path))))
    return list(people.values())


def poor_crop(crop: Image, other: Image, rng: Generator) -> Image:
    """Loosely boxed, perhaps cut off or behind `other`, far away, and in other light."""
    height, width = crop.shape[:2]
    left, right = rng.normal(0, 0.09, 2) * width
    top, bottom = rng.normal(0, 0.035, 2) * height
    if rng.random() < 0.12:
        bottom -= rng.uniform(0.1, 0.5) * height
    size = 2 * CROP_PX[0], 2 * CROP_PX[1]
    place = [
        [(width + right - left) / size[0], 0, left],
        [0, (height + bottom - top) / size[1], top],
    ]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    crop = cv2.warpAffine(crop, np.array(place), size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    if rng.random() < 0.35:
        columns, rows = round(rng.uniform(0.15, 0.45) * size[0]), size[1]
        if rng.random() < 0.5:
            columns, rows = (
                round(rng.uniform(0.5, 1) * size[0]),
                round(rng.uniform(0.1, 0.35) * rows),
            )
        crop[-rows:, :columns] = cv2.resize(other, size)[:rows, -columns:]
    crop = cv2.resize(crop[:, :: rng.choice([-1, 1])], CROP_PX)
    if rng.random() < 0.4:
        tall = round(log_uniform(rng, 24, CROP_PX[1]))
        small = cv2.resize(crop, (round(tall / 2.5), tall), interpolation=cv2.INTER_AREA)
        crop = cv2.resize(small, CROP_PX)
    gain = log_uniform(rng, 0.7, 1.3) * np.exp(rng.normal(0, 0.03, 3))
    curve = _LEVELS ** log_uniform(rng, 0.8, 1.4) * gain * 255
    crop = cv2.LUT(crop, np.clip(curve, 0, 255).astype("u1")[None])
    if rng.random() < 0.06:
        crop = cv2.cvtColor(cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    return crop


def batch_of(people: People, count: int, views: int, rng: Generator) -> list[tuple[int, Image]]:
    """`views` poor crops of each of `count` people, with the person's index."""

    def any_crop(person: int) -> Image:
        return people[person][rng.integers(len(people[person]))]

    return [
        (person, poor_crop(any_crop(person), any_crop(rng.integers(len(people))), rng))
        for person in rng.choice(len(people), min(count, len(people)), replace=False)
        for _ in range(views)
    ]
