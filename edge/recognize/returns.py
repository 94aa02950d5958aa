"""People who were named and have just left, by their clothes and their face as it then looked."""

from typing import NamedTuple

from edge.arrays import Array
from edge.recognize.gallery import Person
from edge.track.clothes import Clothes

RETURN_S = 120.0
FACE_SHARE = 0.7  # of the threshold: what the face alone has to reach, with the clothes' help


class _Departure(NamedTuple):
    at_s: float
    face: Array
    clothes: Clothes


class Returns:
    """Clothes only lower the bar for a name that the face already suggests."""

    def __init__(self) -> None:
        self._departures: dict[Person, _Departure] = {}

    def note(self, person: Person, face: Array, clothes: Clothes, now_s: float) -> None:
        self._departures[person] = _Departure(now_s, face, clothes)

    def expire(self, now_s: float) -> None:
        if self._departures:
            self._departures = {
                p: d for p, d in self._departures.items() if now_s - d.at_s < RETURN_S
            }

    def clear(self) -> None:
        self._departures = {}

    def vouch(self, person: Person, face: Array, same_face_cosine: float, clothes: Clothes) -> bool:
        left = self._departures.get(person)
        if left is None or face @ left.face < same_face_cosine:
            return False
        return clothes.unlike(left.clothes.vector) <= 0
