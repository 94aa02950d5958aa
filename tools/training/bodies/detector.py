"""Train the bundled person detector on the photos that `photos` packed and `label` labelled."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tools.training import loop
from tools.training.bodies.networks import DEVICE, STRIDE, PersonNet
from tools.training.bodies.photos import SURE
from tools.training.bodies.scenes import SceneMaker
from tools.training.networks import as_input

BATCH, MOST_PEOPLE = 32, 40
CELLS_A_PERSON, REACH_PX = 7, 28
MIDDLE_SHARE = 0.35  # of a box's sides: a cell so near its centre may be given it


def batch_of(scenes: SceneMaker, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Pictures, and their people, the sure ones first, padded with empty boxes."""
    images, found = zip(*(scenes(rng) for _ in range(BATCH)), strict=True)
    people = np.zeros((BATCH, min(max(map(len, found)) + 1, MOST_PEOPLE), 5), "f4")
    for rows, some in zip(people, found, strict=True):
        rows[: len(some)] = some[np.argsort(-some[:, 4])[: len(rows)]]
    return torch.tensor(np.array(images), device=DEVICE), torch.tensor(people, device=DEVICE)


def overlap(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Of boxes given by their corners: the shared area, the union's, and the hull's."""
    shared = torch.minimum(a[..., 2:], b[..., 2:]) - torch.maximum(a[..., :2], b[..., :2])
    hull = torch.maximum(a[..., 2:], b[..., 2:]) - torch.minimum(a[..., :2], b[..., :2])
    both = _area(shared.clamp(min=0))
    return both, _area(a[..., 2:] - a[..., :2]) + _area(b[..., 2:] - b[..., :2]) - both, _area(hull)


def _area(sides: Tensor) -> Tensor:
    return sides[..., 0] * sides[..., 1]


def losses(found: Tensor, people: Tensor) -> dict[str, Tensor]:
    """Each person goes to the cells that already find them best (task-aligned assignment). A
    cell's score is taught to be its box's overlap, so that better boxes win."""
    axes = (torch.arange(side, device=found.device) * STRIDE for side in found.shape[2:0:-1])
    cells = torch.stack(torch.meshgrid(*axes, indexing="xy"), -1).flatten(0, 1)
    found = found.flatten(1, 2)
    logits, centres = found[..., 0], cells + found[..., 1:3] * STRIDE
    halves = found[..., 3:].clamp(max=5).exp() * STRIDE / 2
    boxes = torch.cat([centres - halves, centres + halves], -1)
    with torch.no_grad():
        truth, sure = people[:, :, None, :4], people[:, :, None, 4] >= SURE
        sides = truth[..., 2:] - truth[..., :2]
        offsets = (cells + STRIDE / 2 - truth[..., :2] - sides / 2).abs()
        near = (offsets < (MIDDLE_SHARE * sides).clamp(STRIDE * 0.9, REACH_PX)).all(-1) & sure
        shared, union, _ = overlap(boxes[:, None], truth)
        iou = shared / union
        fit = logits.sigmoid()[:, None].sqrt() * (iou + 0.02) ** 5 * near
        chosen = near & (fit >= fit.topk(CELLS_A_PERSON).values[..., -1:])
        owner = ((iou + 1) * chosen).argmax(1)
        chosen &= torch.arange(people.shape[1], device=found.device)[:, None] == owner[:, None]
        fit, iou_chosen = fit * chosen, iou * chosen
        share = (fit / fit.amax(2, keepdim=True).clamp(min=1e-20)).sqrt()
        target = (share * iou_chosen.amax(2, keepdim=True)).sum(1)
        inside = shared > 0.6 * _area(2 * halves)[:, None]
        doubtful = (~sure & ((iou > 0.3) | inside)).any(1) & ~chosen.any(1)
        wanted = people[..., :4].gather(1, owner[..., None].expand(-1, -1, 4))
        weight = share.sum(1)
        count = weight.sum().clamp(min=1)
    shared, union, hull = overlap(boxes, wanted)
    score = functional.binary_cross_entropy_with_logits(
        logits, target, ~doubtful * 1.0, reduction="sum"
    )
    box = (1 - shared / union + (hull - union) / hull) * weight
    return {"score": score / count, "box": 4 * box.sum() / count}


def main() -> None:
    args = loop.arguments(__doc__, steps=22_000)
    scenes, net = SceneMaker(args.work), PersonNet().to(DEVICE)

    def batch_losses(rng: np.random.Generator) -> dict[str, Tensor]:
        images, people = batch_of(scenes, rng)
        return losses(net(as_input(images)), people)

    loop.train(net, batch_losses, args.steps, args.work / "person-detector.pt")


if __name__ == "__main__":
    main()
