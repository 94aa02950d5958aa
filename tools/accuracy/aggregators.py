"""Ways to make one template of a track's views, beside the daemon's."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from edge.arrays import Array
from edge.recognize.embedder import unit
from edge.recognize.evidence import Evidence, view_weight
from tools.accuracy.simulated import USUAL_SIZE, Bench
from tools.training.calibrate import STRANGERS_NAMED
from tools.training.quality import pupils
from tools.training.trials import SAME_PERSON_COSINE, memory_of
from tools.training.visits import Studio, Visit, cast

TOP_M, GALLERIES = 5, 200
HIDDEN, STEPS, BATCH = 256, 300, 256
CLOSE_VIEWS = 4


class Track(NamedTuple):
    vectors: Array
    scores: Array  # the detector's
    lengths: Array
    weights: Array  # from the quality predictor


Aggregator = Callable[[Track], Array]


def track_of(studio: Studio, visit: Visit) -> Track:
    embedder, lengths = studio.embedder, np.linalg.norm(visit.raw, axis=1)
    weights = [view_weight(embedder.quality, signs, raw) for raw, signs in zip(*visit, strict=True)]
    scores = np.array([signs.score for signs in visit.signs])
    return Track(embedder.whitened(visit.raw), scores, lengths, np.array(weights))


def clustered(track: Track) -> Array:
    evidence = Evidence()
    for vector, weight in zip(track.vectors, track.weights, strict=True):
        evidence.add(vector, weight)
    return evidence.summary().template


def reconstructor(studio: Studio) -> Aggregator:
    """A network that corrects the weighted mean towards its owner's centre, given its spread."""

    def inputs(track: Track, kept: Array | slice = slice(None)) -> Array:
        vectors, weights = track.vectors[kept], track.weights[kept]
        mean = np.average(vectors, 0, weights)
        spread = np.average((vectors - mean) ** 2, 0, weights) ** 0.5
        return np.concatenate([unit(mean), spread]).astype("f4") * len(mean) ** 0.5

    pairs = [
        (track_of(studio, visit), unit(studio.embedder.whitened(subject.photos[:, 0]).sum(0)))
        for subject in pupils(studio)
        for visit in subject.visits
        if len(visit.raw)
    ]
    size, rng = len(pairs[0][1]), np.random.default_rng(0)
    torch.manual_seed(0)
    last = nn.Linear(HIDDEN, size, bias=False)
    net = nn.Sequential(nn.Dropout(0.3), nn.Linear(2 * size, HIDDEN), nn.ReLU(), last)
    nn.init.zeros_(last.weight)
    optimiser = torch.optim.AdamW(net.parameters(), 3e-4, weight_decay=1.0)
    for _ in range(STEPS):
        batch = [pairs[index] for index in rng.integers(len(pairs), size=BATCH)]
        x = np.array([inputs(t, rng.integers(len(t.vectors), size=8)) for t, _ in batch])
        x, centres = torch.from_numpy(x), torch.from_numpy(np.array([c for _, c in batch]))
        likeness = nn.functional.normalize(x[:, :size] + net(x)) @ centres.T
        optimiser.zero_grad()
        nn.functional.cross_entropy(likeness / 0.1, torch.arange(BATCH)).backward()
        optimiser.step()
    net.eval()
    return lambda track: (x := inputs(track))[:size] + net(torch.from_numpy(x)).detach().numpy()


def aggregators(studio: Studio) -> dict[str, Aggregator]:
    return {
        "One view, the first": lambda track: track.vectors[0],
        "Mean": lambda track: track.vectors.sum(0),
        f"Top {TOP_M} by detector score": lambda t: t.vectors[np.argsort(-t.scores)[:TOP_M]].sum(0),
        "Mean weighted by embedding length": lambda track: track.lengths @ track.vectors,
        "Mean weighted by predicted distance": lambda track: track.weights @ track.vectors,
        "The same, clustered (the daemon's)": clustered,
        "Reconstructing network": reconstructor(studio),
    }


def tracks_of(bench: Bench) -> dict[str, list[tuple[int, Track]]]:
    """Tracks with the index of their owner: at one distance, and coming closer at the end."""
    studio = bench.studio
    steady = [(i, v) for i, each in enumerate(cast(studio, "cfp")) for v in each.visits]
    approaching = [
        (i, Visit(np.concatenate([a.raw, b.raw[:CLOSE_VIEWS]]), a.signs + b.signs[:CLOSE_VIEWS]))
        for i, (far, near) in enumerate(
            zip(*map(bench.filmed_at, [studio] * 2, (8, 16)), strict=True)
        )
        for a, b in zip(far.visits, near.visits, strict=True)
        if len(a.raw) and len(b.raw)
    ]
    return {
        title: [(i, track_of(studio, visit)) for i, visit in visits if len(visit.raw)]
        for title, visits in (("steady", steady), ("approaching", approaching))
    }


def named_share(bench: Bench, tracks: list[tuple[int, Track]], aggregate: Aggregator) -> float:
    """At the threshold that names 0.5% of this aggregator's strangers."""
    people, rng = bench.sets["cfp"], np.random.default_rng(0)
    owners = np.array([owner for owner, _ in tracks])
    templates = unit(np.array([aggregate(track) for _, track in tracks])).astype("f4")
    faces, own, strangers = np.array([each.face for each in people]), [], []
    for _ in range(GALLERIES):
        members = rng.permutation(len(people))[:USUAL_SIZE]
        potentials = memory_of(bench.studio, [people[i] for i in members], "photos").potentials(
            templates
        )
        best = potentials.max(1)
        own.append((best * (members[potentials.argmax(1)] == owners))[np.isin(owners, members)])
        strangers.append(best[(faces[owners] @ faces[members].T).max(1) < SAME_PERSON_COSINE])
    return float(
        np.mean(np.concatenate(own) > np.quantile(np.concatenate(strangers), 1 - STRANGERS_NAMED))
    )
