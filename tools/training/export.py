"""Write a trained network into a pack as int8 TFLite, and its checksum into the pack's card."""

import argparse
import re
from pathlib import Path

import numpy as np
import torch

from edge.nets.cards import BUNDLED, sha256
from edge.nets.graph import Graph
from tools.training import loop
from tools.training.embedder import poor_chip
from tools.training.identities import some_faces
from tools.training.networks import Conv, DetectorNet, EmbedderNet
from tools.training.quantise import quantise
from tools.training.scenes import SceneMaker

CALIBRATION_SAMPLES = 400


@torch.no_grad()
def export(role: str, work: Path, *, int8: bool) -> bytes:
    rng = np.random.default_rng(0)
    net = DetectorNet() if role == "detector" else EmbedderNet()
    loop.restore(net, work / f"{role}.pt", "embedder." if role == "embedder" else "")
    if isinstance(net, DetectorNet):
        scenes = SceneMaker(work)
        samples = [scenes(rng)[0] for _ in range(CALIBRATION_SAMPLES)]
    else:
        samples = [poor_chip(image, rng) for image in some_faces(work, CALIBRATION_SAMPLES)]
    next(part for part in net.modules() if isinstance(part, Conv)).matrix.div_(64)  # see as_input
    graph = Graph(*samples[0].shape[:2])
    outputs = net.write(graph, graph.add(graph.input, graph.constant(np.array([-128.0]))))
    if int8:
        return quantise(graph, outputs, samples)
    return graph.serialize(outputs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("role", choices=("detector", "embedder"))
    parser.add_argument("work", type=Path)
    parser.add_argument("--pack", type=Path, default=BUNDLED, help="a folder with the cards")
    parser.add_argument("--float", action="store_true", help="float32, to compare with int8")
    args = parser.parse_args()
    model = export(args.role, args.work, int8=not args.float)
    card = args.pack / f"face-{args.role}.toml"
    card.with_suffix(".tflite").write_bytes(model)
    card.write_text(re.sub(r'(?m)^sha256 = ".*"', f'sha256 = "{sha256(model)}"', card.read_text()))


if __name__ == "__main__":
    main()
