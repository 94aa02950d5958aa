"""Train the bundled embedder to give, for a poor view of a face, the teacher's for a sharp one."""

import cmath
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from edge.arrays import Array, Image
from edge.geometry import Warp
from edge.recognize.chips import standardised
from edge.recognize.embedder import unit
from tools.training import loop
from tools.training.camera import degraded
from tools.training.identities import POINTS, SIDE, taught
from tools.training.label import VIEW_CHIP_PX
from tools.training.networks import CHIP_PX, Conv, EmbedderNet, as_input
from tools.training.turning import Turn

# A batch begins with real faces whose inner layers are taught too. Those are not mirrored or
# turned. Other real faces follow, and then blends.
BATCH, REAL, PLAIN = 256, 168, 64
RIVALS, TEMPERATURE, CONTRAST_WEIGHT = 4096, 0.06, 0.04
LAYERS_WEIGHT, LENGTH_WEIGHT = 0.3, 1.0
PERSON_PULL = 1.0  # towards the mean of the person's other photos, which has no pose of its own
ENOUGH_PHOTOS = 30  # a person with more is drawn less than in proportion
TURNED_SHARE, YAW_SD, PITCH_SD, FRONTAL = 0.55, 0.25, 0.17, 0.6
_TURNS = [
    Turn(POINTS, SIDE, *angles)
    for angles in np.random.default_rng(0).normal(0, 1, (400, 2)).clip(-2, 2) * (YAW_SD, PITCH_SD)
]


def poor_chip(image: Image, rng: Generator) -> Image:
    """The chip as the daemon would get it: filmed small, then aligned with some error."""
    centre = complex(SIDE, SIDE) / 2 + complex(*rng.normal(0, 0.015 * VIEW_CHIP_PX, 2))
    step = VIEW_CHIP_PX / CHIP_PX * cmath.exp(complex(*rng.normal(0, 0.035, 2)))
    if rng.random() < 0.25:
        chip = Warp.centred(centre, step, CHIP_PX).cut(image, CHIP_PX, cv2.INTER_CUBIC)
    else:
        side = round(SIDE / VIEW_CHIP_PX * rng.triangular(22, 32, 46))
        small = degraded(cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA), rng)
        zoom = side / SIDE
        chip = Warp.centred(centre * zoom, step * zoom, CHIP_PX).cut(
            small, CHIP_PX, cv2.INTER_CUBIC
        )
    return standardised(chip)


def _targets(table: Array, centre: Array) -> Array:
    own = unit(table["embedding"] - centre)
    if "person" not in table.dtype.fields:
        return own
    people = table["person"]
    sums = np.zeros((people.max() + 1, own.shape[1]), "f4")
    np.add.at(sums, people, own)
    others = (sums[people] - own) / np.bincount(people)[people, None]
    agree = (own * unit(others)).sum(1, keepdims=True) > 0.25  # the sets have wrong labels
    return unit(own + PERSON_PULL * agree * others).astype("f4")


class Pupil(nn.Module):
    """The embedder, and two heads that read the teacher's inner layers off its own."""

    def __init__(self) -> None:
        super().__init__()
        self.embedder = EmbedderNet()
        self.middle = Conv(128, 128, size=1, relu=False, norm=False)
        self.late = Conv(192, 4 * 128, size=1, relu=False, norm=False)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        middle, late, vectors = self.embedder.layers(x)
        read = self.middle(middle[:PLAIN]), functional.pixel_shuffle(self.late(late[:PLAIN]), 2)
        return vectors, torch.stack(read, 1).float()


class Lessons:
    def __init__(self, work: Path, pupil: Pupil) -> None:
        self._pupil = pupil
        real = taught(work, "real")
        tables = real + taught(work, "blends")
        self._faces = [face for table in tables for face in np.asarray(table)]
        centre = np.concatenate([table["embedding"] for table in real]).mean(0)
        self._targets = torch.from_numpy(np.concatenate([_targets(t, centre) for t in tables]))
        photos = np.concatenate([np.bincount(table["person"])[table["person"]] for table in real])
        self._odds = np.cumsum(np.minimum(ENOUGH_PHOTOS / photos, 1) ** 0.5)
        layers = np.concatenate([table["layers"][::50] for table in real]).astype("f4")
        self._mean = torch.from_numpy(layers.mean(0))
        self._spread = torch.from_numpy((layers - layers.mean(0)).std((0, 2, 3))[:, None, None])

    def __call__(self, rng: Generator) -> dict[str, Tensor]:
        real = np.searchsorted(self._odds, rng.uniform(0, self._odds[-1], REAL))
        chosen = np.append(real, rng.integers(len(self._odds), len(self._faces), BATCH - REAL))
        faces = [self._faces[index] for index in chosen]
        images = [f["image"] if i < PLAIN else _varied(f, rng) for i, f in enumerate(faces)]
        chips = np.stack([poor_chip(image, rng) for image in images])
        vectors, read = self._pupil(as_input(torch.from_numpy(chips)))
        student = functional.normalize(vectors)
        own = (student * self._targets[chosen]).sum(1, keepdim=True)
        rivals = (student @ self._targets[rng.integers(0, len(self._faces), RIVALS)].T).float()
        contrast = -functional.log_softmax(torch.cat([own, rivals], 1) / TEMPERATURE, 1)[:, 0]
        layers = torch.from_numpy(np.stack([face["layers"] for face in faces[:PLAIN]])).float()
        layers = ((layers - self._mean) / self._spread).permute(0, 1, 4, 2, 3)
        # The embedding's length is taught to tell how near it is, which makes it a sign of quality.
        length = vectors.norm(dim=1, keepdim=True) / vectors.norm(dim=1).mean() * own.mean().item()
        return {
            "cosine": 1 - own.mean(),
            "contrast": CONTRAST_WEIGHT * contrast.mean(),
            "layers": LAYERS_WEIGHT * functional.mse_loss(read, layers),
            "length": LENGTH_WEIGHT * functional.mse_loss(length, own.detach()),
        }


def _varied(face: np.void, rng: Generator) -> Image:
    image = face["image"]
    if abs(face["turn"]) < FRONTAL and rng.random() < TURNED_SHARE:
        image = _TURNS[rng.integers(len(_TURNS))](image)
    return cv2.flip(image, 1) if rng.random() < 0.67 else image


def main() -> None:
    args = loop.arguments(__doc__, steps=29_000)
    pupil = Pupil()
    loop.train(pupil, Lessons(args.work, pupil), args.steps, args.work / "embedder.pt")


if __name__ == "__main__":
    main()
