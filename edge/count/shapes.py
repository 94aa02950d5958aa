"""Lines, zones and masks as users write them: NAME=X1,Y1,X2,Y2..., in fractions of the frame."""

import unicodedata
from collections.abc import Iterable
from itertools import combinations, pairwise
from typing import Literal, NamedTuple

MAX_SHAPES, MAX_CORNERS, MAX_NAME_LENGTH = 64, 100, 64

Kind = Literal["line", "zone", "mask"]
FORMS = {
    "line": "NAME=X1,Y1,X2,Y2",
    "zone": "NAME=X1,Y1,X2,Y2,X3,Y3...",
    "mask": "[NAME=]X1,Y1,X2,Y2,X3,Y3...",
}


class Shape(NamedTuple):
    name: str
    points: tuple[complex, ...]

    def fitted(self, size: tuple[int, int]) -> "Shape":
        """In the pixels of a picture."""
        width, height = size
        return Shape(
            self.name, tuple(complex(z.real * width, z.imag * height) for z in self.points)
        )


def cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real


def parse(kind: Kind, texts: Iterable[str]) -> list[Shape]:
    """Raises ValueError, with the place and the expected form."""
    shapes: list[Shape] = []
    for text in texts:
        try:
            shapes.append(_shape(kind, text))
            if shapes[-1].name and any(shape.name == shapes[-1].name for shape in shapes[:-1]):
                raise ValueError(f"another {kind} has this name")
        except ValueError as error:
            raise ValueError(
                f"{kind} {text[:80]!r}: {error}; expected {FORMS[kind]}, "
                "in fractions of the frame from 0 to 1"
            ) from None
        if len(shapes) > MAX_SHAPES:
            raise ValueError(f"more than {MAX_SHAPES} {kind}s")
    return shapes


def _shape(kind: Kind, text: str) -> Shape:
    name, _, numbers = text.rpartition("=")
    name = unicodedata.normalize("NFC", name).strip()
    if not (name or kind == "mask"):
        raise ValueError("it has no name")
    if len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise ValueError(f"a name is up to {MAX_NAME_LENGTH} printable characters")
    parts = numbers.strip().removesuffix(",").split(",", 2 * MAX_CORNERS)
    if len(parts) > 2 * MAX_CORNERS:
        raise ValueError(f"it has more than {MAX_CORNERS} corners")
    values = [_fraction(place, part) for place, part in enumerate(parts, 1)]
    if len(values) != 4 if kind == "line" else (len(values) < 6 or len(values) % 2):
        raise ValueError(f"it has {len(values)} numbers")
    points = [complex(x, y) for x, y in zip(values[::2], values[1::2], strict=True)]
    # A corner may be typed twice, and a polygon may be closed by its first corner.
    points = [a for a, b in pairwise([*points, points[0]]) if a != b]
    if kind == "line" and not points:
        raise ValueError("its ends are the same")
    if kind != "line":
        _check_polygon(points)
    return Shape(name, tuple(points))


def _fraction(place: int, text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        raise ValueError(f"number {place}, {text.strip()[:20]!r}, is not a number") from None
    if not 0 <= value <= 1:
        raise ValueError(f"number {place}, {text.strip()[:20]}, is outside the frame")
    return value


def _check_polygon(points: list[complex]) -> None:
    edges = list(pairwise([*points, *points[:1]]))
    for (a, b), (c, d) in combinations(edges, 2):
        if (
            cross(b - a, c - a) * cross(b - a, d - a)
            < 0
            > cross(d - c, a - c) * cross(d - c, b - c)
        ):
            raise ValueError("its edges cross, so give the corners in order around it")
    if abs(sum(cross(a, b) for a, b in edges)) < 1e-9:
        raise ValueError("it has no area")
