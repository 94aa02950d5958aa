"""Enrolment: find each person's views, and add everybody's or nobody's."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np

from edge.arrays import Array, Image
from edge.detect.faces import FaceDetector, distinct
from edge.enrol.pictures import read_pictures
from edge.enrol.subject import Candidate, Shot, choose, narrowed, one_person
from edge.errors import InputError
from edge.geometry import Warp, fitted, resized
from edge.nets.cards import Pack
from edge.recognize.chips import MAX_TURN, MIN_CHIP_SPAN_PX, View
from edge.recognize.embedder import Embedder, unit
from edge.recognize.gallery import MAX_VIEWS, Gallery, Person, StoredView, check_room
from edge.recognize.remembered import load_vectors, stored

MAX_FACES_EXAMINED = 1000  # for one person, at one time
MAX_FACES_A_PICTURE = 30
SCAN_SIZES_PX = ((256, 256), (640, 640))
MAX_RESEMBLANCES = 3
REPEAT_COSINE = 0.995

Choice = int | Literal["ask"] | None
Reader = Callable[[Path], Iterable[Image]]
USED, REPEAT = "used", "already enrolled"


class SeveralFaces(Exception):
    def __init__(self, faces: list[Candidate]) -> None:
        self.faces = faces


def read_images(path: Path) -> Iterator[Image]:
    for picture in read_pictures(path):
        yield cv2.cvtColor(np.asarray(picture), cv2.COLOR_RGB2BGR)


@dataclass
class Report:
    person: Person
    outcomes: dict[Path, Counter[str]] = field(default_factory=dict)  # pictures, by what befell
    views: list[StoredView] = field(default_factory=list)
    resembles: list[Person] = field(default_factory=list)
    mixed: bool = False  # their views fall into groups that are unlike each other

    @property
    def usable(self) -> bool:
        return any(counts[USED] or counts[REPEAT] for counts in self.outcomes.values())

    def summary(self) -> dict[str, Any]:
        warnings = [
            f"looks like {each.name}; when in doubt, neither is named" for each in self.resembles
        ]
        mixed = ["these may be different people; if so, forget the name and start again"]
        return {
            "name": self.person.name,
            "added": len(self.views),
            "warnings": mixed * self.mixed + warnings,
        }


class Enrolment:
    def __init__(self, gallery: Gallery, pack: Pack) -> None:
        self._gallery = gallery
        self._detector, self._embed = FaceDetector(pack), Embedder(pack)

    def enrol(
        self,
        files: Mapping[Person, list[Path]],
        read: Reader = read_images,
        face: Choice = None,
    ) -> list[Report]:
        """`face` counts from 1 and from the left, in the first picture that has several.
        With "ask", such a picture raises `SeveralFaces`."""
        remembered = load_vectors(self._gallery, self._embed, cache=False)
        known = {person: list(vectors[:, 0]) for person, vectors in remembered.items()}
        by_name = {person.name: person for person in known}  # an id outlasts a change of name
        files = {by_name.get(person.name, person): paths for person, paths in files.items()}
        check_room(len(known.keys() | files))
        reports = [
            self._examine(person, paths, known.setdefault(person, []), read, face)
            for person, paths in files.items()
        ]
        if failed := [report for report in reports if not report.usable]:
            raise InputError(_explain(failed))
        self._gallery.add({report.person: report.views for report in reports}, self._embed.key)
        means = unit(np.array([np.mean(vectors, 0) for vectors in known.values()]))
        people = list(known)
        for report in reports:
            likeness = means @ means[people.index(report.person)]
            nearest = np.argsort(-likeness)[: MAX_RESEMBLANCES + 1]
            alike = nearest[likeness[nearest] >= self._embed.card.same_person_cosine]
            report.resembles = [people[i] for i in alike if people[i] != report.person]
        return reports

    def _examine(
        self, person: Person, paths: list[Path], known: list[Array], read: Reader, face: Choice
    ) -> Report:
        """Adds the embeddings of the views that it takes to `known`."""
        report = Report(person)
        shots: list[Shot] = []
        for path in paths:
            outcomes = report.outcomes[path] = Counter()
            try:
                if sum(len(shot.faces) for shot in shots) >= MAX_FACES_EXAMINED:
                    raise InputError(f"not read, after {MAX_FACES_EXAMINED} faces in other files")
                for image in read(path):
                    if len(faces := self.faces(image)) > 1 and face == "ask":
                        raise SeveralFaces(faces)
                    if faces:
                        shots.append(Shot(path, faces))
                    else:
                        outcomes["no face found"] += 1
            except InputError as error:
                outcomes[str(error).removeprefix(f"{path}: ")] += 1
        if isinstance(face, int):
            shots = narrowed(shots, face, self._embed.card.same_person_cosine)
        choices = choose(shots, known, self._embed.card.same_person_cosine) if shots else []
        for shot, choice in zip(shots, choices, strict=True):
            outcome = choice if isinstance(choice, str) else _judge(choice, known)
            report.outcomes[shot.file][outcome] += 1
            if outcome == USED and isinstance(choice, Candidate):
                known.append(choice.vector)
                report.views.append(stored(choice.view, self._embed, choice.vector))
        report.mixed = bool(known) and not one_person(known, self._embed.card.same_person_cosine)
        return report

    def faces(self, image: Image) -> list[Candidate]:
        """From left to right."""
        return sorted(self._candidates(image), key=lambda face: face.box.centre.real)

    def _candidates(self, image: Image) -> Iterator[Candidate]:
        height, width = image.shape[:2]
        card = self._detector.card
        found = [
            face.warped(Warp(width / size[0], 0))
            for size in sorted({fitted(width, height, limit) for limit in SCAN_SIZES_PX})
            for face in self._detector.scan(resized(image, size), card.confirm_score)
        ]
        looks = (self._detector.inspect(image, face.box, face.roll) for face in distinct(found))
        faces = distinct([face for face in looks if face and face.score >= card.sure_score])
        for face in sorted(faces, key=lambda face: -face.box.size)[:MAX_FACES_A_PICTURE]:
            view = View(image, face.points).cropped()
            yield Candidate(face.box.scaled(1 / width, 1 / height), view, self._embed(view))


def _judge(face: Candidate, known: list[Array]) -> str:
    if face.view.chip_span_px < MIN_CHIP_SPAN_PX:
        return "the face is too small"
    if abs(face.view.turn) > MAX_TURN:
        return "the face is turned too far"
    if known and (np.array(known) @ face.vector).max() >= REPEAT_COSINE:
        return REPEAT
    if len(known) >= MAX_VIEWS:
        return f"this person has the most views allowed, {MAX_VIEWS}"
    return USED


def _explain(failed: list[Report]) -> str:
    def why(report: Report) -> str:
        files = [f"{path}: {', '.join(counts)}" for path, counts in report.outcomes.items()]
        more = [f"and {len(files) - 3} more files"] if len(files) > 3 else []
        return f"{report.person.name} ({'; '.join(files[:3] + more) or 'no files'})"

    return f"no usable view of {', '.join(map(why, failed))}; nothing was enrolled"
