"""Checks on views and vectors that come from elsewhere, before the gallery takes them."""

import io
import math
import struct
from array import array

from PIL import Image

from edge.errors import InputError
from edge.recognize.gallery import StoredView

MAX_PNG_BYTES, MAX_SIDE_PX, MAX_VECTOR_BYTES = 256 << 10, 256, 8192


def checked_view(png: bytes, points: bytes) -> StoredView:
    try:
        with Image.open(io.BytesIO(png), formats=["PNG"]) as picture:
            if max(picture.size) > MAX_SIDE_PX or len(png) > MAX_PNG_BYTES:
                raise ValueError("it is too large")
            picture.verify()
        with Image.open(io.BytesIO(png)) as picture:
            picture.load()
        values = struct.unpack("<10f", points)
        if not (all(abs(v) <= 2 * MAX_SIDE_PX for v in values) and values[2] - values[0] >= 1):
            raise ValueError("its landmarks are not a face's")
    except (OSError, ValueError, SyntaxError, struct.error, Image.DecompressionBombError) as error:
        raise InputError(f"a view is damaged: {error}") from error
    return StoredView(png, points, None)


def checked_vector(data: bytes) -> bytes:
    whole = len(data) <= MAX_VECTOR_BYTES and len(data) % 4 == 0
    if not (whole and abs(math.hypot(*array("f", data)) - 1) < 0.01):
        raise InputError("a learnt view is damaged")
    return data
