"""Fine-tune the bundled body embedder on a site's own footage, and write a pack that uses it.

Each video is tracked, and each track is taken for one person. Tracks that are never in view
together may be the same person, so they are not taught to differ. A folder with one subfolder of
crops for each person may be given too. The last people are held out, and the pack is written only
if they are told apart better than before.
"""

import argparse
import shutil
import sys
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import cv2
import msgspec
import numpy as np
import torch
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from msgspec.structs import replace

from edge.arrays import Array, Image
from edge.assembly import assemble_sight
from edge.capture.files import VideoFile
from edge.config import Config
from edge.errors import EdgeError, InputError
from edge.geometry import Box
from edge.nets.cards import BUNDLED, Pack, choose_pack, read_pack
from edge.pipeline import Pipeline
from edge.track.clothes import BodyEmbedder, cut
from tools.evaluation.market import retrieval
from tools.training import export
from tools.training.bodies.crops import People, batch_of
from tools.training.bodies.embedder import learn
from tools.training.bodies.networks import CROP_PX, BodyNet
from tools.training.networks import Conv

RATE, STEPS = 2e-4, 400
CROP_GAP_S, CROWDED_COVER = 0.3, 0.2
LEAST_CROPS, MOST_CROPS, LEAST_PEOPLE, HELD_OUT_SHARE = 4, 200, 8, 0.25
KEPT_PX = (2 * CROP_PX[0], 2 * CROP_PX[1])


def tracked(video: Path, pack: Pack) -> tuple[People, list[tuple[float, float]]]:
    """The crops of each track from when nobody overlapped it, and when it began and ended."""
    config = Config(recognition=False)
    pipeline = Pipeline(config, assemble_sight(config, pack), None)
    crops: defaultdict[int, list[Image]] = defaultdict(list)
    times: defaultdict[int, list[float]] = defaultdict(list)
    with closing(VideoFile(video, config.analysis_px)) as frames:
        for frame in frames:
            seen = pipeline.step(frame).sightings
            boxes: dict[int, Box] = {
                s.track: s.body for s in seen if s.body and s.reason != "has not moved"
            }
            for track, box in boxes.items():
                clear = sum(box.cover(other) > CROWDED_COVER for other in boxes.values()) == 1
                due = not times[track] or frame.time_s - times[track][-1] >= CROP_GAP_S
                if clear and due and len(crops[track]) < MOST_CROPS:
                    crops[track].append(cut(frame.full, box, KEPT_PX))
                    times[track].append(frame.time_s)
    tracks = [track for track in crops if len(crops[track]) >= LEAST_CROPS]
    return [crops[t] for t in tracks], [(times[t][0], times[t][-1]) for t in tracks]


def gathered(sources: list[Path], pack: Pack) -> tuple[People, Array]:
    """The people, and for each pair of them whether they are known to differ."""
    people: People = []
    facts = []  # of each person: their source, and when they were in view
    for number, source in enumerate(sources):
        if source.is_dir():
            read = (
                [cv2.imread(str(p)) for p in sorted(f.glob("[!.]*"))]
                for f in sorted(source.glob("[!.]*"))
            )
            found = [[crop for crop in crops if crop is not None] for crops in read]
            found = [crops for crops in found if len(crops) >= LEAST_CROPS]
            spans = [(0.0, 0.0)] * len(found)
        else:
            found, spans = tracked(source, pack)
        people += found
        facts += [(number, *span) for span in spans]
    if len(people) < LEAST_PEOPLE:
        raise InputError(
            f"{len(people)} people have {LEAST_CROPS} clear crops; {LEAST_PEOPLE} are needed"
        )
    source, first, last = np.transpose(facts)
    together = (source[:, None] == source) & (first[:, None] <= last) & (first <= last[:, None])
    return people, together & ~np.eye(len(people), dtype=bool)


@torch.no_grad()
def bundled_net() -> BodyNet:
    """From the int8 file, in which each normalisation is folded into its convolution."""
    pack, net = read_pack(BUNDLED), BodyNet()
    data = pack.weights(pack.body_embedder)
    model, reader = schema.ModelT.InitFromPackedBuf(data), Interpreter(model_content=data)
    stored = [op.inputs[1:] for op in model.subgraphs[0].operators if len(op.inputs) == 3]
    convs = [part for part in net.modules() if isinstance(part, Conv)]
    for conv, indices in zip(convs, stored, strict=True):
        kernel, bias = (
            reader.get_tensor(int(i)).reshape(len(conv.matrix), -1)
            * model.subgraphs[0].tensors[i].quantization.scale[:, None]
            for i in indices
        )
        conv.matrix.copy_(torch.tensor(kernel * (64 if conv is convs[0] else 1)))  # see as_input
        conv.norm, conv.bias = None, torch.nn.Parameter(torch.tensor(bias.ravel()).float())
    return net


def held_out_map(pack: Pack, people: People, differ: Array, held: int) -> float:
    """Each held-out person's early crops are sought among their late ones and other people's."""
    embed = BodyEmbedder(pack)
    vectors = np.array([embed(crop) for crops in people for crop in crops])
    who = np.repeat(np.arange(len(people)), [len(crops) for crops in people])
    when = np.concatenate([np.linspace(0, 1, len(crops)) for crops in people])
    asked = (who >= len(people) - held) & (when < 1 / 3)
    same = who[asked, None] == who
    ignored = np.where(same, when < 1 / 2, ~differ[who[asked]][:, who])
    return retrieval(vectors[asked] @ vectors.T, same, ignored)[1]


def fine_tune(sources: list[Path], base: Pack, target: Path, steps: int) -> tuple[float, float]:
    """The held-out mAP, before and after."""
    if target.exists():
        raise InputError(f"{target}: this exists already")
    people, differ = gathered(sources, base)
    held = round(HELD_OUT_SHARE * len(people))
    if not differ[:-held, :-held].any() or not differ[-held:].any():
        raise InputError(
            "too few people are in view together; add busier footage, or folders of crops"
        )
    net = bundled_net()
    with tempfile.TemporaryDirectory() as scratch:
        learn(net, people[:-held], steps, Path(scratch, "net.pt"), RATE, differ[:-held, :-held])
        folder = Path(scratch, "pack")
        _copy_cards(base, folder)
        samples = [crop for _, crop in batch_of(people, 100, 8, np.random.default_rng(0))]
        export.write(net, samples, folder / "body-embedder.toml")
        before, after = (held_out_map(p, people, differ, held) for p in (base, read_pack(folder)))
        if after > before:
            shutil.copytree(folder, target)
    return before, after


def _copy_cards(base: Pack, folder: Path) -> None:
    folder.mkdir()
    card = replace(
        read_pack(BUNDLED).body_embedder,
        name="site-body-embedder",
        training_data="The bundled body embedder's, and then this site's own footage",
    )
    (folder / "body-embedder.toml").write_bytes(msgspec.toml.encode(card))
    for card in (base.detector, base.embedder, base.person_detector):
        names = {"file": card.file, **getattr(card, "aids", {})}
        for name in names.values():
            (folder / Path(name).name).write_bytes(base.read(name))
        local = replace(card, **{key: Path(name).name for key, name in names.items()})
        (folder / f"{card.__struct_config__.tag}.toml").write_bytes(msgspec.toml.encode(local))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, nargs="+", help="videos, or folders of people")
    parser.add_argument("--out", type=Path, required=True, help="the new pack's folder")
    parser.add_argument("--models", help="the pack to start from (default: as for edgeid run)")
    parser.add_argument("--steps", type=int, default=STEPS)
    args = parser.parse_args()
    try:
        base = choose_pack(args.models, Config().state_path)
        before, after = fine_tune(args.sources, base, args.out, args.steps)
    except EdgeError as error:
        parser.exit(error.exit_status, f"{error}\n")
    print(f"Held-out mAP: {before:.1%} before, {after:.1%} after.")
    if after <= before:
        sys.exit("That is no better, so nothing was written. More footage may help.")
    print(f"Use it with: edgeid run --models {args.out}")


if __name__ == "__main__":
    main()
