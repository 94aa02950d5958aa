"""A Raspberry Pi camera, through picamera2: a full-size stream, and one at the analysis size."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from typing import Any

from edge.capture.decoding import Picture, Size, from_i420
from edge.errors import CameraError
from edge.geometry import fitted

CAPTURE_WIDTH_PX, BUFFERS, TIMEOUT_S = 1280, 4, 3.0


def _library() -> Any:
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "ERROR")  # or it logs a page at each attempt
    try:
        import picamera2
    except (ImportError, ValueError) as error:  # the second if numpy is not the system's
        raise CameraError(f"picamera2 does not load: {error}; install with install.sh") from error
    return picamera2


def attached() -> bool:
    """Is there a camera on a ribbon cable?"""
    try:
        return any("/usb" not in each["Id"] for each in _library().Picamera2.global_camera_info())
    except CameraError:
        return False


def whole_view(modes: list[dict[str, Any]], width: int) -> dict[str, Any] | None:
    """Of the sensor's modes that crop least, the smallest that has enough pixels."""
    modes = [mode for mode in modes if "crop_limits" in mode]
    areas = [mode["crop_limits"][2] * mode["crop_limits"][3] for mode in modes]
    widest = [mode for mode, area in zip(modes, areas, strict=True) if area >= 0.98 * max(areas)]
    widest.sort(key=lambda mode: (mode["size"], mode["bit_depth"]))
    return next(
        (mode for mode in widest if mode["size"][0] >= width), widest[-1] if widest else None
    )


def pictures(number: int, size: Size | None, limit: Size, fps: int | None) -> Iterator[Picture]:
    library = _library()
    try:
        with closing(library.Picamera2(number)) as camera:
            full, small = _configure(camera, size, limit, fps)
            camera.start()
            while True:
                try:
                    with camera.captured_request(wait=TIMEOUT_S) as request:
                        main, lores = request.make_array("main"), request.make_array("lores")
                except library.TimeoutError:
                    camera.cancel_all_and_flush()  # or closing waits for that request for ever
                    raise CameraError("timed out; check its cable") from None
                colours = partial(from_i420, main, full[0]), partial(from_i420, lores, small[0])
                yield Picture(lores[: small[1], : small[0]], full, *colours)
    except (RuntimeError, IndexError, OSError) as error:
        raise CameraError(str(error)) from error


def _configure(camera: Any, size: Size | None, limit: Size, fps: int | None) -> tuple[Size, Size]:
    """Returns the sizes that the streams were given."""
    from libcamera import ColorSpace

    mode = None
    with suppress(AttributeError):  # from a pipeline that has no raw stream
        mode = whole_view(camera.sensor_modes, size[0] if size else CAPTURE_WIDTH_PX)
    width, height = mode["size"] if mode else camera.sensor_resolution
    size = size or fitted(width, height, (CAPTURE_WIDTH_PX, CAPTURE_WIDTH_PX))
    paced = fps and "FrameDurationLimits" in camera.camera_controls
    camera.configure(
        camera.create_video_configuration(
            main={"size": size, "format": "YUV420"},
            lores={"size": fitted(*size, limit), "format": "YUV420"},
            sensor={"output_size": mode["size"], "bit_depth": mode["bit_depth"]} if mode else {},
            colour_space=ColorSpace.Smpte170m(),  # its default from 720p up is not OpenCV's
            buffer_count=BUFFERS,
            controls={"FrameDurationLimits": (10**6 // fps,) * 2} if fps and paced else {},
        )
    )
    given = camera.camera_configuration()
    return given["main"]["size"], given["lores"]["size"]
