"""What a small, cheap camera does to a picture, at random."""

from fractions import Fraction

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Image

_NOISE = np.random.default_rng(0).standard_normal((768, 768, 3), dtype="f4")
_LEVELS = np.arange(256, dtype="f4")[:, None] / 255


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def degraded(image: Image, rng: Generator, blur_px: float = 1.0) -> Image:
    """A still picture: exposed, and usually compressed."""
    image = exposed(image, rng, rng, blur_px)
    if rng.random() < 0.6:
        _, data = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 96))])
        image = np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))
    return image


def compressed(images: list[Image], quality: int) -> list[Image]:
    """The frames after H.264 at this constant rate factor."""
    import av  # a machine that only trains may not have it

    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    encoder.height, encoder.width = images[0].shape[:2]
    encoder.pix_fmt, encoder.time_base = "yuv420p", Fraction(1, 15)
    encoder.thread_count = decoder.thread_count = 1
    encoder.options = {"crf": str(quality), "preset": "veryfast"}
    frames = [av.VideoFrame.from_ndarray(image, "bgr24") for image in images]
    packets = [packet for frame in (*frames, None) for packet in encoder.encode(frame)]
    frames = [frame for packet in (*packets, None) for frame in decoder.decode(packet)]
    return [frame.to_ndarray(format="bgr24") for frame in frames]


def exposed(image: Image, rng: Generator, moment: Generator, blur_px: float = 1.0) -> Image:
    """Uneven light, colour cast, night or glare, blur and noise.

    `moment` draws what changes from frame to frame, and `rng` what a scene keeps.
    """
    height, width = image.shape[:2]
    night, glare = (rng.random(2) < (0.2, 0.12)).tolist()
    if rng.random() < 0.4:
        shade = cv2.resize(rng.uniform(0.4, 1.45, (3, 3)).astype("f4"), (width, height))
        image = cv2.convertScaleAbs(image * shade[..., None])
    gain = rng.uniform(0.2, 0.6) if night else rng.uniform(0.65, 2.6 if glare else 1.2)
    cast = np.exp(rng.normal(0, 0.22 if rng.random() < 0.25 else 0.06, 3))
    curve = _LEVELS ** log_uniform(rng, 0.65, 1.5) * gain * cast
    curve = curve * 255 + 45 * gain * rng.random() ** 3
    image = cv2.LUT(image, np.clip(curve, 0, 255).astype("u1")[None])
    if rng.random() < 0.4:
        image = cv2.GaussianBlur(image, (0, 0), blur_px * rng.uniform(0.3, 0.9))
    if moment.random() < 0.15:
        image = _smeared(image, moment, blur_px * moment.uniform(1, 3))
    top, left = moment.integers(0, 256, 2)
    sigma = rng.uniform(1, 6) if night else 6 * rng.random() ** 2
    noise = _NOISE[top : top + height, left : left + width]
    image = cv2.addWeighted(image, 1, noise, sigma, 0, dtype=cv2.CV_8U)
    if rng.random() < (0.75 if night else 0.08):
        image = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    return image


def _smeared(image: Image, rng: Generator, length_px: float) -> Image:
    reach = int(length_px / 2) + 1
    path = np.linspace(-0.5, 0.5, 16) * length_px * np.exp(1j * rng.uniform(0, np.pi))
    kernel = np.zeros((2 * reach + 1,) * 2, "f4")
    spots = tuple(np.rint(part).astype(int) + reach for part in (path.imag, path.real))
    np.add.at(kernel, spots, 1 / len(path))
    return cv2.filter2D(image, -1, kernel)
