"""Train the bundled embedder to give, for a poor view of a face, the teacher's for a sharp one."""

import cmath

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from edge.arrays import Image
from edge.geometry import Warp
from edge.recognize.chips import standardised
from edge.recognize.embedder import unit
from tools.training import loop
from tools.training.camera import degraded
from tools.training.identities import SIDE
from tools.training.label import VIEW_CHIP_PX
from tools.training.networks import CHIP_PX, EmbedderNet, as_input

BATCH, RIVALS = 256, 4096
REAL_SHARE = 0.5
TEMPERATURE, CONTRAST_WEIGHT = 0.06, 0.04


def poor_chip(image: Image, rng: Generator) -> Image:
    """The chip as the daemon would get it: filmed small, then aligned with some error."""
    centre = complex(SIDE, SIDE) / 2 + complex(*rng.normal(0, 0.017 * VIEW_CHIP_PX, 2))
    step = VIEW_CHIP_PX / CHIP_PX * cmath.exp(complex(*rng.normal(0, 0.04, 2)))
    if rng.random() < 0.2:
        chip = Warp.centred(centre, step, CHIP_PX).cut(image, CHIP_PX, cv2.INTER_CUBIC)
    else:
        side = round(SIDE / VIEW_CHIP_PX * rng.triangular(22, 32, 46))
        small = degraded(cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA), rng)
        zoom = side / SIDE
        chip = Warp.centred(centre * zoom, step * zoom, CHIP_PX).cut(
            small, CHIP_PX, cv2.INTER_CUBIC
        )
    return standardised(cv2.flip(chip, 1) if rng.random() < 0.5 else chip)


def main() -> None:
    args = loop.arguments(__doc__, steps=15_000)
    images = np.load(args.work / "faces.npy")
    real = int((args.work / "real_faces.txt").read_text())
    vectors = np.load(args.work / "embeddings.npy")
    teacher = torch.from_numpy(unit(vectors - vectors[:real].mean(0)))
    net = EmbedderNet()

    def batch_losses(rng: Generator) -> dict[str, Tensor]:
        is_real = rng.random(BATCH) < REAL_SHARE
        chosen = np.where(
            is_real, rng.integers(0, real, BATCH), rng.integers(real, len(images), BATCH)
        )
        chips = np.stack([poor_chip(images[index], rng) for index in chosen])
        student = functional.normalize(net(as_input(torch.from_numpy(chips))))
        own = (student * teacher[chosen]).sum(1, keepdim=True)
        rivals = (student @ teacher[rng.integers(0, len(images), RIVALS)].T).float()
        contrast = -functional.log_softmax(torch.cat([own, rivals], 1) / TEMPERATURE, 1)[:, 0]
        return {"cosine": 1 - own.mean(), "contrast": CONTRAST_WEIGHT * contrast.mean()}

    loop.train(net, batch_losses, args.steps, args.work / "embedder.pt")


if __name__ == "__main__":
    main()
