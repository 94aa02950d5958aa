"""Writing a video file."""

from fractions import Fraction
from pathlib import Path

import av

from edge.arrays import Image
from edge.errors import InputError

TICKS_A_SECOND = 90_000
MIN_GAP_TICKS = 90  # Matroska counts whole milliseconds


class VideoWriter:
    """H.264 at the first picture's size, with each picture at its own time."""

    def __init__(self, path: Path, fps: float, quality: int = 20) -> None:
        try:
            self._container = av.open(f"file:{path}", "w")
            self._stream = self._container.add_stream(
                "libx264",
                Fraction(fps).limit_denominator(1001),
                {"crf": str(quality), "preset": "veryfast", "tune": "zerolatency"},
            )
            path.touch()  # FFmpeg would only try at the first picture
        except ValueError as error:
            raise InputError(
                f"{path}: name a kind of video that holds H.264, such as .mp4"
            ) from error
        except OSError as error:
            raise InputError(f"{path}: cannot write: {error.strerror}") from error
        self._stream.codec_context.time_base = Fraction(1, TICKS_A_SECOND)
        self._stream.codec_context.thread_count = 1
        self._first_s: float | None = None
        self._tick = -MIN_GAP_TICKS

    def write(self, image: Image, time_s: float) -> None:
        if self._first_s is None:
            self._first_s = time_s
            height, width = (side + side % 2 for side in image.shape[:2])
            self._stream.codec_context.width, self._stream.codec_context.height = width, height
        picture = av.VideoFrame.from_ndarray(image, "bgr24")
        self._tick = max(
            round((time_s - self._first_s) * TICKS_A_SECOND), self._tick + MIN_GAP_TICKS
        )
        picture.pts, picture.time_base = self._tick, Fraction(1, TICKS_A_SECOND)
        self._container.mux(self._stream.encode(picture))

    def close(self) -> None:
        if self._first_s is not None:
            self._container.mux(self._stream.encode(None))
        self._container.close()
