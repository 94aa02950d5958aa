"""Pictures for a browser."""

import base64

import cv2

from edge.arrays import Image
from edge.geometry import fitted, resized

QUALITY = 80
THUMBNAIL_PX = (128, 128)


def jpeg(image: Image, limit: tuple[int, int]) -> bytes:
    small = resized(image, fitted(image.shape[1], image.shape[0], limit))
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()


def inline(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def thumbnail(image: Image) -> str:
    return inline(jpeg(image, THUMBNAIL_PX), "jpeg")
