"""The video with boxes, names, lines, zones, masks and the framing window."""

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image as Picture
from PIL import ImageDraw, ImageFont

from edge.arrays import Image
from edge.capture.frame import Frame
from edge.config import Config
from edge.count.shapes import Shape, parse
from edge.node.board import Board
from edge.pipeline import Result
from edge.publish.output import Writer
from edge.publish.video import VideoWriter

BACKLOG = 3
NAMED, UNKNOWN, UNDECIDED = (110, 220, 80), (40, 170, 255), (225, 225, 225)  # B, G, R
COUNTING, MASKED, WINDOW = (255, 200, 60), (90, 90, 230), (230, 90, 230)
FONTS = ("DejaVuSans.ttf", "Arial Unicode.ttf")  # Debian's and macOS's; Pillow's own is ASCII


class AnnotatedVideo:
    def __init__(self, path: Path, fps: float, board: Board) -> None:
        self._board = board
        self._video = VideoWriter.to_file(path, fps)
        self._writer = Writer(str(path), self._draw, BACKLOG if board.live else None)

    def write(self, frame: Frame | None, result: Result) -> None:
        if frame:
            self._writer.put((frame.full, frame.time_s, result))

    def close(self) -> None:
        self._writer.close(self._video.close)

    def _draw(self, item: tuple[Image, float, Result]) -> None:
        picture, time_s, result = item
        image = picture.copy()
        height, width = image.shape[:2]
        thickness = max(height // 240, 1)
        for colour, shapes in _shapes(self._board.config):
            for shape in shapes:
                points = shape.fitted((width, height)).points
                corners = np.array([(z.real, z.imag) for z in points]).round().astype("i4")
                cv2.polylines(image, [corners], True, colour, thickness, cv2.LINE_AA)
        if result.window:
            cv2.rectangle(image, tuple(map(round, result.window)), WINDOW, thickness)
        for track, face, body, name, unknown, *_ in result.sightings:
            colour = NAMED if name else UNKNOWN if unknown else UNDECIDED
            for box in filter(None, (face, body)):
                x, y, w, h = map(round, box)
                cv2.rectangle(image, (x, y), (x + w, y + h), colour, thickness)
            text = name or ("unknown" if unknown else f"#{track}")
            label = _label(text, colour, max(height // 22, 10))[:height, :width]
            top = min(max(y - len(label), 0), height - len(label))
            left = min(max(x, 0), width - label.shape[1])
            image[top : top + len(label), left : left + label.shape[1]] = label
        self._video.write(image, time_s)


@lru_cache(maxsize=1)
def _shapes(config: Config) -> list[tuple[tuple[int, int, int], list[Shape]]]:
    return [
        (COUNTING, parse("line", config.lines) + parse("zone", config.zones)),
        (MASKED, parse("mask", config.masks)),
    ]


@lru_cache(maxsize=128)
def _label(text: str, colour: tuple[int, int, int], size_px: int) -> Image:
    font = _font(size_px)
    picture = Picture.new("RGB", (round(font.getlength(text)) + 6, round(size_px * 1.3)), colour)
    ImageDraw.Draw(picture).text((3, 0), text, "black", font)
    return np.asarray(picture)


@lru_cache(maxsize=4)
def _font(size_px: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in FONTS:
        try:
            return ImageFont.truetype(name, size_px)
        except OSError:
            continue
    return ImageFont.load_default(size_px)
