"""Train the bundled body embedder with triplet and classification losses.

WORK holds a copy of Market-1501, as `market`.
"""

from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from edge.arrays import Array
from tools.training import loop
from tools.training.bodies.crops import People, batch_of, read_people
from tools.training.bodies.networks import CROP_PX, DEVICE, BodyNet
from tools.training.networks import as_input

MARKET = "market/bounding_box_train"
PEOPLE_A_BATCH, VIEWS = 32, 4
SHARPNESS, MARGIN = 20.0, 0.15  # of cosines


class Learner(nn.Module):
    """The embedder, and a direction for each person that it is trained on."""

    def __init__(self, embedder: BodyNet, people: People, differ: Array | None) -> None:
        super().__init__()
        self.embedder = embedder.eval()
        with torch.no_grad():
            firsts = np.array([cv2.resize(crops[0], CROP_PX) for crops in people])
            self.centres = nn.Parameter(
                functional.normalize(embedder(as_input(torch.tensor(firsts))))
            )
        known = ~np.eye(len(people), dtype=bool) if differ is None else differ
        self._differ = torch.tensor(known, device=DEVICE)
        self.train()

    def losses(self, crops: Tensor, labels: Tensor) -> dict[str, Tensor]:
        vectors = functional.normalize(self.embedder(as_input(crops)))
        with torch.autocast(DEVICE, enabled=False):
            own, others = functional.one_hot(labels, len(self.centres)), self._differ[labels]
            cosines = vectors @ functional.normalize(self.centres).T - MARGIN * own
            logits = (SHARPNESS * cosines).masked_fill(~others & (own == 0), -torch.inf)
            smoothed = 0.9 * own + 0.1 * others / others.sum(1, keepdim=True).clamp(min=1)
            surprise = -logits.log_softmax(1).masked_fill(smoothed == 0, 0)
            # Batch-hard: each crop's least alike of its own person, and most alike of the others.
            likeness = vectors @ vectors.T
            nearest = likeness.masked_fill(~others[:, labels], -1).amax(1)
            furthest = likeness.masked_fill(labels[:, None] != labels, 1).amin(1)
            return {
                "class": (smoothed * surprise).sum(1).mean(),
                "triplet": functional.softplus(SHARPNESS / 2 * (nearest - furthest)).mean(),
            }


def learn(
    net: BodyNet,
    people: People,
    steps: int,
    checkpoint: Path,
    rate: float,
    differ: Array | None = None,
) -> None:
    """Leaves the trained weights in `net`. `differ` says which pairs are known to be two people."""
    learner = Learner(net, people, differ).to(DEVICE)

    def losses(rng: Generator) -> dict[str, Tensor]:
        labels, crops = zip(*batch_of(people, PEOPLE_A_BATCH, VIEWS, rng), strict=True)
        return learner.losses(*(torch.tensor(np.array(x)).to(DEVICE) for x in (crops, labels)))

    loop.train(learner, losses, steps, checkpoint, rate)
    loop.restore(net.cpu(), checkpoint, "embedder.")


def main() -> None:
    args = loop.arguments(__doc__, steps=9_000)
    people = read_people(args.work / MARKET)
    learn(BodyNet(), people, args.steps, args.work / "body-embedder.pt", loop.RATE)


if __name__ == "__main__":
    main()
