"""Box the people in the packed photos: by the sets' own labels, or else by two teachers."""

import argparse
import pickle
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Array, Image
from edge.detect.people import PersonDetector
from edge.geometry import ious
from edge.nets.cards import read_pack
from tools.training.bodies.photos import DOUBTFUL, SOURCES, decoded, load, paths_of

SIDE_PX, FASTEST_PX, SMALL_PX = 320, 352, 50
PEOPLED = ("flickr", "sports", "fddb", "cctv")  # a photo of these with nobody sure is left out


class Teachers:
    """Intel's detector knows small and upright people; FastestDet knows poses, and dogs."""

    def __init__(self, pack: Path, fastest: Path) -> None:
        self._intel = PersonDetector(read_pack(pack))
        self._fastest = cv2.dnn.readNetFromONNX(str(fastest))

    def intel(self, image: Image) -> tuple[Array, Array]:
        zoom = min(SIDE_PX / max(image.shape), 1.3)
        small = cv2.resize(image, None, fx=zoom, fy=zoom)
        below, right = ((-side) % 64 for side in small.shape[:2])
        found = self._intel.scan(cv2.copyMakeBorder(small, 0, below, 0, right, cv2.BORDER_CONSTANT))
        rows = np.array([(*box, score) for box, score in found]).reshape(-1, 5)
        return rows[:, :4] / zoom, rows[:, 4]

    def fastest(self, image: Image) -> Array:
        self._fastest.setInput(cv2.dnn.blobFromImage(image, 1 / 255, (FASTEST_PX, FASTEST_PX)))
        (out,) = self._fastest.forward()
        scores = out[0] ** 0.6 * out[5] ** 0.4
        down, across = np.nonzero((scores > 0.4) & (out[5:].argmax(0) == 0))
        centres = (np.array([across, down]) + np.tanh(out[1:3, down, across])) / len(scores)
        sizes = 1 / (1 + np.exp(-out[3:5, down, across]))
        boxes = np.vstack([centres - sizes / 2, sizes]).T * (image.shape[1::-1] * 2)
        return boxes[list(cv2.dnn.NMSBoxes(boxes.tolist(), scores[down, across].tolist(), 0, 0.45))]


def given(file: Path, image: Image) -> Array:
    """From YOLO's format."""
    rows = np.array([line.split()[1:5] for line in file.read_text().splitlines() if line], float)
    boxes: Array = rows.reshape(-1, 4) * (image.shape[1::-1] * 2)
    boxes[:, :2] -= boxes[:, 2:] / 2
    return boxes[boxes[:, 2:].min(1) > 0]


def boxed(teachers: Teachers, name: str, path: Path, image: Image) -> tuple[Array, Array]:
    """The sure boxes, and the doubtful ones."""
    if name == "houses" or path.parent.name == "0":
        return np.zeros((0, 4)), np.zeros((0, 4))
    labels = path.parent.with_name("labels") / f"{path.stem}.txt"
    if name == "coco" and labels.exists():  # it leaves nobody unlabelled
        return given(labels, image), np.zeros((0, 4))
    first, scores = teachers.intel(image)
    likely = (scores > 0.5) | (first[:, 3] < SMALL_PX)
    if labels.exists():
        sure, others = given(labels, image), first[likely]
    else:
        second = teachers.fastest(image)
        agreed = ious(first, second).max(1, initial=0) > 0.6
        sure = first[(scores > 0.85) | ((scores > 0.4) & agreed)]
        others = np.vstack([first[likely], second])
    return sure, others[ious(others, sure).max(1, initial=0) < 0.4]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path)
    parser.add_argument("teacher", type=Path, help="the pulled pack's folder")
    parser.add_argument("fastest", type=Path, help="FastestDet.onnx")
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    teachers, labels = Teachers(args.teacher, args.fastest), {}
    for name, source in SOURCES.items():
        found = labels[name] = {}
        photos = zip(paths_of(args.images, source), load(args.work, name), strict=True)
        for index, (path, data) in enumerate(photos):
            sure, doubtful = boxed(teachers, name, path, decoded(data))
            if len(sure) or name not in PEOPLED or path.parent.name == "0":
                boxes = np.vstack([sure, doubtful])
                scores = [1.0] * len(sure) + [DOUBTFUL] * len(doubtful)
                rows = np.column_stack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:], scores])
                found[index] = rows.astype("f4")
        people = sum(int((rows[:, 4] == 1).sum()) for rows in found.values())
        print(f"{name}: {len(found)} photos, {people} people", flush=True)
    (args.work / "bodies/labels.pickle").write_bytes(pickle.dumps(labels))


if __name__ == "__main__":
    main()
