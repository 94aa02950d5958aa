"""Writing video, to a file or to an RTSP server."""

from fractions import Fraction
from pathlib import Path

import av
from av.container import OutputContainer
from av.video.reformatter import VideoReformatter

from edge.arrays import Image
from edge.errors import InputError
from edge.urls import Url

TICKS_A_SECOND = 90_000
MIN_GAP_TICKS = 90  # Matroska counts whole milliseconds
QUALITY, TIMEOUT_S = 20, 5


class VideoWriter:
    """H.264 at the first picture's size, with each picture at its own time."""

    def __init__(self, container: OutputContainer, fps: float, options: dict[str, str]) -> None:
        self._container, self._to_planes = container, VideoReformatter()
        options = {"crf": str(QUALITY), "tune": "zerolatency", **options}
        self._stream = container.add_stream(
            "libx264", Fraction(fps).limit_denominator(1001), options
        )
        self._stream.codec_context.time_base = Fraction(1, TICKS_A_SECOND)
        self._stream.codec_context.thread_count = 1
        self._first_s: float | None = None
        self._tick = -MIN_GAP_TICKS

    @classmethod
    def to_file(cls, path: Path, fps: float, preset: str = "veryfast") -> "VideoWriter":
        try:
            writer = cls(av.open(f"file:{path}", "w"), fps, {"preset": preset})
            path.touch()  # FFmpeg would only try at the first picture
        except ValueError as error:
            raise InputError(
                f"{path}: name a kind of video that holds H.264, such as .mp4"
            ) from error
        except OSError as error:
            raise InputError(f"{path}: cannot write: {error.strerror}") from error
        return writer

    @classmethod
    def streaming(cls, url: Url, fps: float, size: tuple[int, int]) -> "VideoWriter":
        """A key frame comes each second, so that a viewer can join at once."""
        options = {"rtsp_transport": "tcp", "timeout": str(TIMEOUT_S * 10**6)}
        try:
            container = av.open(url.with_secrets(), "w", "rtsp", container_options=options)
            writer = cls(container, fps, {"preset": "ultrafast", "g": str(max(round(fps), 1))})
            writer._stream.codec_context.width, writer._stream.codec_context.height = size
            container.start_encoding()
        except av.FFmpegError as error:
            raise InputError(f"{url}: cannot publish there: {error.strerror}") from None
        return writer

    def write(self, image: Image, time_s: float) -> None:
        codec = self._stream.codec_context
        if self._first_s is None:
            self._first_s = time_s
        if not codec.is_open:
            codec.height, codec.width = (side + side % 2 for side in image.shape[:2])
        picture = av.VideoFrame.from_ndarray(image, "bgr24")
        picture = self._to_planes.reformat(picture, codec.width, codec.height, "yuv420p", threads=1)
        self._tick = max(
            round((time_s - self._first_s) * TICKS_A_SECOND), self._tick + MIN_GAP_TICKS
        )
        picture.pts, picture.time_base = self._tick, Fraction(1, TICKS_A_SECOND)
        self._container.mux(self._stream.encode(picture))

    def close(self) -> None:
        try:
            if self._first_s is not None:
                self._container.mux(self._stream.encode(None))
        finally:
            self._container.close()
