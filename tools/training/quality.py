"""Train an embedder's quality predictor, on visits by people who are not held out."""

import argparse

import numpy as np
import torch
from torch import nn

from edge.arrays import Array
from edge.recognize.embedder import unit
from tools.training.visits import Studio, Subject, people_in, studio_from

PEOPLE = {"fiw": (400, 1), "cfp": (100, 9)}  # how many, and the most visits by each
HIDDEN, STEPS = 12, 600


def pupils(studio: Studio) -> list[Subject]:
    def make() -> list[Subject]:
        return [
            studio.subject(rows, visits, eyes_px=(8.5, 10, 12, 12, 14, 17, 22)[index % 7])
            for source, (most, visits) in PEOPLE.items()
            for people in [people_in(studio.work, source, held_out=False)]
            for index, rows in enumerate([rows for rows in people if len(rows) > 3][:most])
        ]

    return studio.kept("pupils", make)


def examples(studio: Studio, subjects: list[Subject]) -> tuple[Array, Array]:
    """Each view's inputs, and its distance to the centre of its owner's other photos."""
    inputs, distances = [], []
    for subject in subjects:
        centre = unit(studio.embedder.whitened(subject.photos[:, 0]).sum(0))
        for visit in subject.visits:
            for raw, signs in zip(*visit, strict=True):
                inputs.append(signs.inputs(float(np.linalg.norm(raw))))
                distances.append(1 - studio.embedder.whitened(raw) @ centre)
    return np.array(inputs), np.array(distances)


def fitted(inputs: Array, distances: Array) -> dict[str, Array]:
    """The parts of `edge.recognize.quality.Quality`."""
    least, most = np.quantile(inputs, (0.003, 0.997), axis=0)
    mean, spread = inputs.mean(0), inputs.std(0)
    x = torch.tensor((inputs.clip(least, most) - mean) / spread, dtype=torch.float32)
    y = torch.tensor(distances - distances.mean(), dtype=torch.float32)
    torch.manual_seed(0)
    net = nn.Sequential(nn.Linear(len(mean), HIDDEN), nn.Tanh(), nn.Linear(HIDDEN, 1))
    optimiser = torch.optim.Adam(net.parameters(), 0.01, weight_decay=2e-4)
    for _ in range(STEPS):
        optimiser.zero_grad()
        nn.functional.mse_loss(net(x)[:, 0], y).backward()
        optimiser.step()
    hidden, hidden_bias, output, output_bias = (p.detach().numpy() for p in net.parameters())
    return {
        "least": least,
        "most": most,
        "length": np.exp(mean[-1]),
        "hidden": hidden / spread,
        "hidden_bias": hidden_bias - hidden @ (mean / spread),
        "output": output[0].astype("f8"),
        "output_bias": output_bias[0] + distances.mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    studio, args = studio_from(parser, out="the folder for the file that the card names")
    parts = fitted(*examples(studio, pupils(studio)))
    np.savez(args.out / studio.pack.embedder.quality, **parts)


if __name__ == "__main__":
    main()
