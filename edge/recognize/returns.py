"""People who have just left, by their clothes and their face as it then looked."""

from collections import deque
from typing import NamedTuple

from edge.arrays import Array
from edge.recognize.gallery import Person
from edge.track.clothes import Clothes

RETURN_S, MAX_KEPT = 120.0, 32
FACE_SHARE = 0.7  # of the threshold: what the face alone has to reach, with the clothes' help
SAME_DAY_MARGIN = 0.15  # one camera, minutes apart, shows a face more alike than two photos do
SURE_MARGIN = 0.03  # a name that passed the threshold by less is not carried over


class _Departure(NamedTuple):
    person: Person | None
    at_s: float
    face: Array
    clothes: Clothes


class Returns:
    """Clothes only lower the bar for a name that the face already suggests."""

    def __init__(self) -> None:
        self._departures: deque[_Departure] = deque(maxlen=MAX_KEPT)

    def note(self, person: Person | None, face: Array, clothes: Clothes, now_s: float) -> None:
        self._departures.append(_Departure(person, now_s, face, clothes))

    def expire(self, now_s: float) -> None:
        while self._departures and now_s - self._departures[0].at_s >= RETURN_S:
            self._departures.popleft()

    def clear(self) -> None:
        self._departures.clear()

    def vouch(self, person: Person, face: Array, same_face_cosine: float, clothes: Clothes) -> bool:
        """What others wear too, such as a uniform, tells nothing."""
        own = next((each for each in reversed(self._departures) if each.person == person), None)
        if (
            own is None
            or face @ own.face < same_face_cosine + SAME_DAY_MARGIN
            or clothes.unlike(own.clothes.vector) > 0
        ):
            return False
        others = (
            each
            for each in self._departures
            if face @ each.face < same_face_cosine and each.person != person
        )
        return all(clothes.unlike(each.clothes.vector) > 0 for each in others)
