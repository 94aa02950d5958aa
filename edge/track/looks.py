"""Which of several tracks a face belongs to, by how their faces have lately looked."""

from collections.abc import Sequence

import numpy as np

from edge.arrays import Array, Image
from edge.geometry import Box, Warp
from edge.recognize.chips import TEMPLATE
from edge.track.attractor import CHIP_PX, EYES, Attractor, receptors
from edge.track.colours import Colours
from edge.track.rescue import HEAD_IN_FACES, Rescue

LOOKS_KEPT = 6  # by each track
HEAD_PX = 24
# All five landmarks place the chip, since the eyes alone close up as a head turns.
_POINTS = Warp.fit(TEMPLATE[:2], EYES).outward(TEMPLATE)


def chip_of(grey: Image, points: Array) -> Image:
    return Warp.fit(_POINTS, points).cut(grey, CHIP_PX)


def look_of(grey: Image, points: Array) -> Array:
    stimulus: Array = receptors(chip_of(grey, points))
    return stimulus


def recalled(look: Array, rivals: Sequence[Sequence[Array]]) -> int | None:
    """The one rival whose name tag fires, if there is one.

    The network is made for each question, from the rivals' looks, so it never holds a track that
    has ended. It has no answer of "none of these", and so serves only to choose.
    """
    network = Attractor(len(rivals), sum(map(len, rivals)))
    for tag, looks in enumerate(rivals):
        for known in looks:
            network.learn(known, tag)
    fired = np.flatnonzero(network.recall(look) > 0)
    return int(fired[0]) if len(fired) == 1 else None


def hues(picture: Image, face: Box, rivals: Sequence[Rescue]) -> list[float]:
    """How much more of a head is in each rival's colours than in the average rival's.

    The colours are learnt from each one's last sighting, against the others' heads.
    """
    heads = [_head(rival.picture, rival.box) for rival in rivals]
    seen, side = _head(picture, face), HEAD_PX
    shares = []
    for index in range(len(heads)):
        own_first = np.concatenate(heads[index:] + heads[:index])
        colours = Colours(own_first, side * (0.5 + 0.5j), side * (1 + 1j))
        shares.append(float(colours.project(seen).mean()))
    return [share - sum(shares) / len(shares) for share in shares]


def _head(picture: Image, face: Box) -> Image:
    warp = Warp.centred(face.centre, HEAD_IN_FACES * face.size / HEAD_PX, HEAD_PX)
    return warp.cut(picture, HEAD_PX)
