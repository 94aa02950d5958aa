"""`--detections`: another detector's boxes, from a MOTChallenge file."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from edge.capture.frame import Frame
from edge.detect.masks import Masks
from edge.detect.people import Figure, Scores
from edge.errors import InputError
from edge.geometry import Box
from edge.track.body import Body

MAX_FILE_BYTES, MAX_BOXES_A_FRAME = 128 << 20, 1000
FORM = "FRAME,ID,X,Y,WIDTH,HEIGHT[,SCORE,...], with frames and pixels counted from 1"


class GivenDetections:
    scores = Scores(keep=0.1, start=0.7, sure=0.99)

    def __init__(self, path: Path) -> None:
        self._frames: defaultdict[int, list[Figure]] = defaultdict(list)
        for number, line in enumerate(_lines(path), 1):
            cells = line.replace(",", " ").split() if "," not in line else line.split(",")
            heading = number == 1 and line.lstrip('"').lower().startswith("frame")
            if heading or not line.strip(", \t") or line.lstrip().startswith("#"):
                continue
            try:
                self._add(cells)
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {error}; expected {FORM}") from None

    def reset(self, masks: Masks) -> None:
        """The boxes do not depend on the scene."""

    def find(self, frame: Frame, bodies: Sequence[Body], *, now: bool) -> list[Figure]:
        """Best first, in analysis pixels."""
        (width, height), (full_width, full_height) = frame.size, frame.full_size
        found = []
        for box, score in self._frames.get(frame.index + 1, ()):
            box = box.scaled(width / full_width, height / full_height)
            box = Box.around(box.centre, *(min(side, 4 * max(frame.size)) for side in box[2:]))
            if score >= self.scores.keep and box.clipped(width, height).size >= 1:
                found.append(Figure(box, score))
        return sorted(found, key=lambda figure: -figure.score)

    def _add(self, cells: list[str]) -> None:
        if len(cells) < 6:
            raise ValueError(f"it has {len(cells)} of the first 6 columns")
        values = [_number(column, cell) for column, cell in enumerate(cells[:7], 1)]
        frame, _, x, y, w, h, score = [*values, 1.0][:7]
        if frame < 1 or frame % 1:
            raise ValueError(f"the frame is {frame:g}")
        if w < 0 or h < 0:
            raise ValueError(f"the box is {w:g} by {h:g}")
        figures = self._frames[int(frame)]
        figures.append(Figure(Box(x - 1, y - 1, w, h), 1.0 if score == -1 else score))
        if len(figures) > MAX_BOXES_A_FRAME:
            raise ValueError(f"frame {frame:g} has over {MAX_BOXES_A_FRAME} boxes")


def _lines(path: Path) -> list[str]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"{path}: over {MAX_FILE_BYTES >> 20} MB, too large for detections")
        return data.decode("utf-8-sig").splitlines()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(
            f"{path}: not UTF-8 text; save it as UTF-8, with rows of {FORM}"
        ) from error


def _number(column: int, cell: str) -> float:
    try:
        value = float(cell.strip().strip('"'))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"column {column}, {cell.strip()[:20]!r}, is not a number")
    return value
