"""The two bundled networks for bodies."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn import functional

from tools.training.networks import Chain, Conv, Residual

if TYPE_CHECKING:
    from edge.nets.graph import Graph

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
STRIDE = 8
CROP_PX = (32, 64)  # width and height
EMBEDDING_SIZE = 128


class PersonNet(nn.Module):
    """One grid of 8 px cells for every size of person. Two coarser branches see the large ones."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = Chain(Conv(3, 16, 2), Conv(16, 32, 2), Conv(32, 48, 2), Residual(48))
        self.middle = Chain(Conv(48, 96, 2), Residual(96))
        self.coarse = Chain(
            Conv(96, 128, 2), Residual(128), Residual(128), Conv(128, 96, size=1, relu=False)
        )
        self.upper = Chain(Conv(96, 96), Conv(96, 48, size=1, relu=False))
        self.lower = Chain(Conv(48, 48), Conv(48, 64, size=1))
        self.scores, self.boxes = (
            Conv(64, width, size=1, relu=False, norm=False) for width in (1, 4)
        )
        assert self.scores.bias is not None
        assert self.boxes.bias is not None
        nn.init.constant_(self.scores.bias, -5)
        nn.init.normal_(self.boxes.matrix, std=0.01)
        self.boxes.bias.data[2:] = torch.tensor([1.0, 2.0])

    def forward(self, x: Tensor) -> Tensor:
        fine = self.fine(x)
        middle = self.middle(fine)
        x = self.upper(middle + functional.interpolate(self.coarse(middle), scale_factor=2))
        x = self.lower(fine + functional.interpolate(x, scale_factor=2))
        with torch.autocast(x.device.type, enabled=False):
            heads = [head(x.float()) for head in (self.scores, self.boxes)]
        return torch.cat(heads, dim=1).permute(0, 2, 3, 1)

    def write(self, graph: Graph, x: int) -> dict[str, int]:
        fine = self.fine.write(graph, x)
        middle = self.middle.write(graph, fine)
        x = graph.add(middle, graph.double(self.coarse.write(graph, middle)))
        x = self.lower.write(graph, graph.add(fine, graph.double(self.upper.write(graph, x))))
        return {
            "scores": graph.rows(graph.op("LOGISTIC", [self.scores.write(graph, x)]), 1),
            "boxes": graph.rows(self.boxes.write(graph, x), 4),
        }


class BodyNet(nn.Module):
    """Half of the embedding describes the upper half of the crop, and half the lower."""

    def __init__(self) -> None:
        super().__init__()
        self.trunk = Chain(
            Conv(3, 24),
            Conv(24, 48, 2),
            Conv(48, 48),
            Conv(48, 96, 2),
            Residual(96),
            Conv(96, 144, 2),
            Residual(144),
            Conv(144, 320, size=1),
        )
        self.head = Conv(320, EMBEDDING_SIZE // 2, size=1, relu=False)

    def forward(self, x: Tensor) -> Tensor:
        halves = self.head(functional.avg_pool2d(self.trunk(x), 4))
        return halves.permute(0, 2, 3, 1).flatten(1).float()

    def write(self, graph: Graph, x: int) -> dict[str, int]:
        halves = graph.pool("AVERAGE", self.trunk.write(graph, x), 4)
        return {"embedding": self.head.write(graph, halves)}
