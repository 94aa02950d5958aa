"""Train the bundled face detector on the teacher's boxes and landmarks."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edge.arrays import Array
from edge.detect.faces import Face
from tools.training import loop
from tools.training.label import SURE
from tools.training.networks import DETECTOR_STRIDE, DetectorNet, as_input
from tools.training.scenes import LARGEST_FACE_PX, SIDE, SMALLEST_FACE_PX, SceneMaker

BATCH = 96
_STEPS = np.arange(0, SIDE, DETECTOR_STRIDE)
_CORNERS = _STEPS + 1j * _STEPS[:, None]
_MIDDLES = _CORNERS + DETECTOR_STRIDE * (0.5 + 0.5j)


def targets(faces: list[Face]) -> Array:
    """For each cell: the score, the box, the points, the score's weight and the geometry's."""
    grid = np.zeros((*_CORNERS.shape, 17), "f4")
    grid[..., 15] = 1
    for face in sorted(faces, key=lambda face: (face.score >= SURE, -face.box.size)):
        size, centre = face.box.size, face.box.centre
        if size > 1.35 * LARGEST_FACE_PX:
            continue  # the next level of the pyramid finds it
        distance = abs(_MIDDLES - centre)
        near = distance < max(0.4 * size, 10)
        grid[near, 15] = 0
        in_range = 0.85 * SMALLEST_FACE_PX < size < 1.15 * LARGEST_FACE_PX
        if face.score < SURE or not in_range or not near.any():
            continue
        offsets = (np.append(centre, face.points) - _CORNERS[near, None]) / DETECTOR_STRIDE
        grid[near, 1:3], grid[near, 5:15] = np.split(offsets.view(float), [2], axis=1)
        grid[near, 3:5] = np.log(np.array(face.box[2:]) / DETECTOR_STRIDE)
        core = distance < max(0.2 * size, 6)
        grid[near, 16] = 0.15 / near.sum()
        if core.any():
            grid[core, 0], grid[core, 15], grid[core, 16] = 1, core.sum() ** -0.5, 1 / core.sum()
    return grid


def losses(found: Tensor, wanted: Tensor) -> dict[str, Tensor]:
    weight = wanted[..., 16]
    count = weight.sum()
    score = functional.binary_cross_entropy_with_logits(
        found[..., 0], wanted[..., 0], wanted[..., 15], reduction="sum"
    )
    error = (found[..., 1:] - wanted[..., 1:15]).abs()
    size = wanted[..., 3:5].mean(-1).exp()
    box = error[..., :2].mean(-1) / size + error[..., 2:4].mean(-1) / 2
    points = error[..., 4:].mean(-1) / size
    return {
        "score": score / count,
        "box": 4 * (box * weight).sum() / count,
        "points": 16 * (points * weight).sum() / count,
    }


def main() -> None:
    args = loop.arguments(__doc__, steps=66_000)
    scenes, net = SceneMaker(args.work), DetectorNet()

    def batch_losses(rng: np.random.Generator) -> dict[str, Tensor]:
        images, faces = zip(*(scenes(rng) for _ in range(BATCH)), strict=True)
        wanted = torch.from_numpy(np.stack([targets(each) for each in faces]))
        return losses(net(as_input(torch.from_numpy(np.stack(images)))), wanted)

    loop.train(net, batch_losses, args.steps, args.work / "detector.pt")


if __name__ == "__main__":
    main()
