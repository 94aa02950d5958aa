"""The video with boxes and names."""

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image as Picture
from PIL import ImageDraw, ImageFont

from edge.arrays import Image
from edge.capture.frame import Frame
from edge.pipeline import Result, Sighting
from edge.publish.output import Writer
from edge.publish.video import VideoWriter

BACKLOG = 8
NAMED, UNKNOWN, UNDECIDED = (110, 220, 80), (40, 170, 255), (225, 225, 225)  # B, G, R
FONTS = ("DejaVuSans.ttf", "Arial Unicode.ttf")  # Debian's and macOS's; Pillow's own is ASCII


class AnnotatedVideo:
    def __init__(self, path: Path, fps: float, *, live: bool) -> None:
        self._video = VideoWriter(path, fps)
        self._writer = Writer(str(path), self._draw, BACKLOG if live else None)

    def write(self, frame: Frame | None, result: Result) -> None:
        if frame:
            self._writer.put((frame.full, frame.time_s, result.sightings))

    def close(self) -> None:
        self._writer.close(self._video.close)

    def _draw(self, item: tuple[Image, float, list[Sighting]]) -> None:
        picture, time_s, sightings = item
        image = picture.copy()
        height, width = image.shape[:2]
        for track, box, name, unknown, *_ in sightings:
            colour = NAMED if name else UNKNOWN if unknown else UNDECIDED
            x, y, w, h = map(round, box)
            cv2.rectangle(image, (x, y), (x + w, y + h), colour, max(height // 240, 1))
            text = name or ("unknown" if unknown else f"#{track}")
            label = _label(text, colour, max(height // 22, 10))[:height, :width]
            top = min(max(y - len(label), 0), height - len(label))
            left = min(max(x, 0), width - label.shape[1])
            image[top : top + len(label), left : left + label.shape[1]] = label
        self._video.write(image, time_s)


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
