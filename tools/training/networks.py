"""The networks for faces, and the blocks of all, which can write themselves into a TFLite graph.

Plain 3x3 convolutions and ReLU only: they lose least in int8 and run fastest under XNNPACK.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn import functional

if TYPE_CHECKING:  # training needs no LiteRT
    from edge.nets.graph import Graph

DETECTOR_STRIDE = 8
CHIP_PX = 32
EMBEDDING_SIZE = 256


class Block(nn.Module):
    """Once `rounding` is set, it rounds weights and results as int8 will, and learns to bear it."""

    rounding = False

    def result(self, x: Tensor) -> Tensor:
        return _rounded(x, (x.max() - x.min()) / 255) if self.rounding else x


def _rounded(x: Tensor, step: Tensor) -> Tensor:
    """The gradient passes straight through."""
    return x + ((x / step).round() * step - x).detach()


class Conv(Block):
    """The kernel is kept as a matrix, channels last, which is what the Muon optimiser takes."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        stride: int = 1,
        *,
        size: int = 3,
        relu: bool = True,
        norm: bool = True,
    ) -> None:
        super().__init__()
        self.stride, self.size, self.relu = stride, size, relu
        self.pad = 1 if size == 3 else 0
        fan_in = size * size * inputs
        self.matrix = nn.Parameter(torch.randn(outputs, fan_in) / fan_in**0.5)
        self.norm = nn.BatchNorm2d(outputs) if norm else None
        self.bias = None if norm else nn.Parameter(torch.zeros(outputs))

    def kernel(self) -> Tensor:
        return self.matrix.view(len(self.matrix), self.size, self.size, -1).permute(0, 3, 1, 2)

    def forward(self, x: Tensor) -> Tensor:
        kernel = self.kernel()
        if self.rounding:  # a channel's rounding is the same with its normalisation folded in
            kernel = _rounded(kernel, kernel.abs().amax((1, 2, 3), keepdim=True) / 127)
        x = functional.conv2d(x, kernel, self.bias, self.stride, self.pad)
        x = self.norm(x) if self.norm else x
        return self.result(x.relu_() if self.relu else x)

    def folded(self) -> tuple[Tensor, Tensor]:
        """The kernel and bias that stand for the convolution and its normalisation."""
        if not self.norm:
            assert self.bias is not None
            return self.kernel(), self.bias
        assert self.norm.running_var is not None
        assert self.norm.running_mean is not None
        gain = self.norm.weight / (self.norm.running_var + self.norm.eps).sqrt()
        bias = self.norm.bias - gain * self.norm.running_mean
        return self.kernel() * gain[:, None, None, None], bias

    def write(self, graph: Graph, x: int) -> int:
        kernel, bias = (part.detach().numpy() for part in self.folded())
        return graph.conv(x, kernel, bias, stride=self.stride, pad=self.pad, relu=self.relu)


class Residual(Block):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = Conv(width, width), Conv(width, width, relu=False)
        assert self.second.norm
        nn.init.constant_(self.second.norm.weight, 0.3)

    def forward(self, x: Tensor) -> Tensor:
        return self.result(torch.relu_(x + self.second(self.first(x))))

    def write(self, graph: Graph, x: int) -> int:
        return graph.add(x, self.second.write(graph, self.first.write(graph, x)), relu=True)


class Chain(nn.Sequential):
    def write(self, graph: Graph, x: int) -> int:
        for block in self:
            assert isinstance(block, Conv | Residual)
            x = block.write(graph, x)
        return x


def as_input(images: Tensor) -> Tensor:
    """A batch of uint8 pictures as the networks take it in training: from -2 to 2."""
    return (images.permute(0, 3, 1, 2).float() - 128) / 64


class DetectorNet(nn.Module):
    """One grid of 8 px cells, for faces from 8 to 80 px, with context from a coarser branch."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = Chain(Conv(3, 16, 2), Conv(16, 32, 2), Conv(32, 48, 2), Residual(48))
        self.coarse = Chain(
            Conv(48, 64, 2), Residual(64), Residual(64), Conv(64, 48, size=1, relu=False)
        )
        self.merge = Conv(48, 48)
        self.scores, self.boxes, self.points = (
            Conv(48, width, size=1, relu=False, norm=False) for width in (1, 4, 10)
        )
        assert self.scores.bias is not None
        nn.init.constant_(self.scores.bias, -4)

    def forward(self, x: Tensor) -> Tensor:
        fine = self.fine(x)
        x = self.merge(fine + functional.interpolate(self.coarse(fine), scale_factor=2))
        with torch.autocast("cpu", enabled=False):  # bfloat16 is too coarse for landmarks
            heads = [head(x.float()) for head in (self.scores, self.boxes, self.points)]
        return torch.cat(heads, dim=1).permute(0, 2, 3, 1)

    def write(self, graph: Graph, x: int) -> dict[str, int]:
        fine = self.fine.write(graph, x)
        x = self.merge.write(graph, graph.add(fine, graph.double(self.coarse.write(graph, fine))))
        return {
            "scores": graph.rows(graph.op("LOGISTIC", [self.scores.write(graph, x)]), 1),
            "boxes": graph.rows(self.boxes.write(graph, x), 4),
            "points": graph.rows(self.points.write(graph, x), 10),
        }


class EmbedderNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.early = Chain(
            Conv(3, 32),
            Conv(32, 64, 2),
            Conv(64, 64),
            Conv(64, 128, 2),
            Residual(128),
            Residual(128),
        )
        self.late = Chain(Conv(128, 192, 2), Residual(192))
        self.head = Conv(192, EMBEDDING_SIZE, size=4, relu=False, norm=False)

    def layers(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The 8x8 layer, the 4x4 one, and the embedding."""
        early = self.early(x)
        late = self.late(early)
        return early, late, torch.flatten(self.head(late), 1).float()

    def write(self, graph: Graph, x: int) -> dict[str, int]:
        x = self.late.write(graph, self.early.write(graph, x))
        return {"embedding": self.head.write(graph, x)}
