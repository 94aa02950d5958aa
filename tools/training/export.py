"""Write a trained network into a pack as int8 TFLite, and its checksum into the pack's card."""

import argparse
import re
from pathlib import Path

import numpy as np
import torch

from edge.arrays import Image
from edge.nets.cards import BUNDLED, sha256
from edge.nets.graph import Graph
from tools.training import loop
from tools.training.bodies import scenes as body_scenes
from tools.training.bodies.crops import batch_of, read_people
from tools.training.bodies.embedder import MARKET
from tools.training.bodies.networks import BodyNet, PersonNet
from tools.training.embedder import poor_chip
from tools.training.identities import some_faces
from tools.training.networks import Conv, DetectorNet, EmbedderNet
from tools.training.quantise import quantise
from tools.training.scenes import SceneMaker

CALIBRATION_SAMPLES = 400
ROLES = ("face-detector", "face-embedder", "person-detector", "body-embedder")
Net = DetectorNet | EmbedderNet | PersonNet | BodyNet


def trained(role: str, work: Path) -> tuple[Net, list[Image]]:
    """The network, and pictures that show the range of its values."""
    rng, count = np.random.default_rng(0), CALIBRATION_SAMPLES
    net: Net
    if role == "face-detector":
        net, scenes = DetectorNet(), SceneMaker(work)
        samples = [scenes(rng)[0] for _ in range(count)]
    elif role == "face-embedder":
        net, samples = EmbedderNet(), [poor_chip(image, rng) for image in some_faces(work, count)]
    elif role == "person-detector":
        net, mosaics = PersonNet(), body_scenes.SceneMaker(work)
        samples = [mosaics(rng)[0] for _ in range(count // 16)]
    else:
        net, people = BodyNet(), read_people(work / MARKET)
        samples = [crop for _, crop in batch_of(people, count, 1, rng)]
    checkpoint = work / f"{role.removeprefix('face-')}.pt"
    loop.restore(net, checkpoint, "embedder." if role.endswith("embedder") else "")
    return net, samples


@torch.no_grad()
def write(net: Net, samples: list[Image], card: Path, *, int8: bool = True) -> None:
    """The weights go beside the card. The network is of no use afterwards."""
    next(part for part in net.modules() if isinstance(part, Conv)).matrix.div_(64)  # see as_input
    graph = Graph(*samples[0].shape[:2])
    outputs = net.write(graph, graph.add(graph.input, graph.constant(np.array([-128.0]))))
    model = quantise(graph, outputs, samples) if int8 else graph.serialize(outputs)
    card.with_suffix(".tflite").write_bytes(model)
    card.write_text(re.sub(r'(?m)^sha256 = ".*"', f'sha256 = "{sha256(model)}"', card.read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("role", choices=ROLES)
    parser.add_argument("work", type=Path)
    parser.add_argument("--pack", type=Path, default=BUNDLED, help="a folder with the cards")
    parser.add_argument("--float", action="store_true", help="float32, to compare with int8")
    args = parser.parse_args()
    write(*trained(args.role, args.work), args.pack / f"{args.role}.toml", int8=not args.float)


if __name__ == "__main__":
    main()
