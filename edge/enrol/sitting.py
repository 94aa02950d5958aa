"""Enrolment from the live camera. It guides the person through a few poses, on its own thread."""

import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from edge.arrays import Image
from edge.enrol.desk import Desk
from edge.enrol.subject import LARGER_RATIO, Candidate
from edge.errors import EdgeError, InputError
from edge.geometry import Box
from edge.nets.cards import Pack
from edge.node.board import Board
from edge.publish.stills import head_shot
from edge.recognize.chips import MAX_TURN, MIN_CHIP_SPAN_PX
from edge.recognize.gallery import Person
from edge.sightings import Sighting

GAP_S, POSE_S, PATIENCE_S = 0.25, 2.5, 30.0  # a pose that is not struck in time is passed over
VIEWS_A_POSE = 2


class Pose(NamedTuple):
    advice: str
    turn: tuple[float, float]


POSES = (
    Pose("Look straight at the camera.", (-MAX_TURN, MAX_TURN)),
    Pose("Turn your head a little to your left.", (0.2, 1.0)),
    Pose("Now a little to your right.", (-1.0, -0.2)),
    Pose("Face the camera again, and nod slowly.", (-MAX_TURN, MAX_TURN)),
)


class Sitting:
    def __init__(self, person: Person, board: Board, pack: Pack) -> None:
        self._person, self._board, self._pack = person, board, pack
        self._cancelled, self.over = threading.Event(), threading.Event()
        self._pictures: list[Image] = []
        self._first: Candidate | None = None
        self.progress: dict[str, Any] = {}
        self._tell(POSES[0].advice, 0)
        threading.Thread(target=self._work, name="enrolment", daemon=True).start()

    def close(self) -> None:
        self._cancelled.set()

    def _work(self) -> None:
        try:
            with Desk(self._board, self._pack) as desk:
                for index, pose in enumerate(POSES):
                    self._hold(pose, index, desk.enrolment.faces)
                result = desk.enrol(self._person, self._pictures)
            self.progress = self.progress | {"state": "done", "share": 1} | result
        except EdgeError as error:
            self.progress = self.progress | {"state": "failed", "advice": str(error)}
        finally:
            self._pictures, self._first = [], None
            self.over.set()

    def _hold(self, pose: Pose, index: int, find: Callable[[Image], list[Candidate]]) -> None:
        struck, posed_s, seen_at = 0, 0.0, time.monotonic()
        while struck < VIEWS_A_POSE and posed_s < POSE_S:
            if self._cancelled.wait(GAP_S) or self._board.privacy:
                raise InputError("the enrolment was stopped; nothing was enrolled")
            found = self._look(find)
            if isinstance(found, str):
                if time.monotonic() - seen_at > PATIENCE_S:
                    raise InputError(
                        f"no usable view for {PATIENCE_S:.0f} s; nothing was enrolled. {found}"
                    )
                self._tell(found, index)
                continue
            picture, face = found
            seen_at, posed_s, self._first = time.monotonic(), posed_s + GAP_S, self._first or face
            turn = -face.view.turn if self._board.config.mirror else face.view.turn
            if pose.turn[0] <= turn <= pose.turn[1]:
                self._pictures.append(picture)
                struck += 1
            self._tell(pose.advice, index + max(struck / VIEWS_A_POSE, posed_s / POSE_S))

    def _look(self, find: Callable[[Image], list[Candidate]]) -> tuple[Image, Candidate] | str:
        """The sitter's face, or what they should do about it."""
        frame, result = self._board.view
        box = _sitter(result.sightings)
        if not frame or isinstance(box, str):
            return str(box)
        picture = head_shot(frame, box)
        faces = find(picture)
        if len(faces) != 1:
            return "Only one face, please." if faces else "Face the camera, in better light."
        if faces[0].view.chip_span_px < 1.2 * MIN_CHIP_SPAN_PX:
            return "Come closer."
        if (
            self._first
            and faces[0].vector @ self._first.vector < self._pack.embedder.same_person_cosine
        ):
            return "This is unlike the first view. The same person, facing the camera, please."
        return picture, faces[0]

    def _tell(self, advice: str, poses: float) -> None:
        share = max(round(poses / len(POSES), 2), self.progress.get("share", 0))
        self.progress = {
            "name": self._person.name,
            "state": "running",
            "advice": advice,
            "share": share,
        }


def _sitter(sightings: list[Sighting]) -> Box | str:
    faces = [each.face for each in sightings if each.face and each.reason != "has not moved"]
    if not faces:
        return "Step in front of the camera, and move a little."
    first, *others = sorted(faces, key=lambda box: -box.size)
    alone = all(first.size >= LARGER_RATIO * other.size for other in others)
    return first if alone else "Only one face, please."
