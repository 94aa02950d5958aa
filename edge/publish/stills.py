"""Still pictures: cut from a frame, or encoded for a browser."""

import base64
from typing import TYPE_CHECKING

import cv2

from edge.arrays import Image
from edge.geometry import Box, fitted, resized

if TYPE_CHECKING:  # the package would load FFmpeg
    from edge.capture.frame import Frame

QUALITY = 80
CUT_FACES, CUT_PX = 2.4, (384, 384)
THUMBNAIL_PX = (128, 128)


def jpeg(image: Image, limit: tuple[int, int]) -> bytes:
    small = resized(image, fitted(image.shape[1], image.shape[0], limit))
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()


def inline(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def thumbnail(image: Image) -> str:
    return inline(jpeg(image, THUMBNAIL_PX), "jpeg")


def head_shot(frame: "Frame", face: Box) -> Image:
    around = Box.around(face.centre, CUT_FACES * face.h, CUT_FACES * face.h)
    x, y, w, h = map(int, around.clipped(frame.full_size[0] - 1, frame.full_size[1] - 1))
    return resized(frame.full[y : y + h + 1, x : x + w + 1], fitted(w + 1, h + 1, CUT_PX)).copy()
