"""The pictures in the files and folders that a user names.

The child that reads an upload runs this, so it imports neither numpy nor OpenCV.
"""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from PIL import Image as Picture
from PIL import ImageOps, UnidentifiedImageError

from edge.errors import InputError

# A phone's largest JPEG has 200 million pixels. Other kinds have to be decoded whole.
MAX_JPEG_PIXELS, MAX_WHOLE_PIXELS = 250_000_000, 65_000_000
WORKING_PX = 1600
CLIP_PICTURES, MIN_CLIP_GAP_S = 48, 0.1
_LITTER = {"thumbs.db", "desktop.ini", "@eadir", "__macosx"}


def is_litter(path: Path) -> bool:
    """Is it something that an operating system leaves in folders?"""
    return path.name.startswith(".") or path.name.lower() in _LITTER


def files_in(paths: Iterable[Path]) -> list[Path]:
    found = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        inside = sorted(path.rglob("*")) if path.is_dir() else [path]
        found += [
            file
            for file in inside
            if file.is_file() and not any(map(is_litter, map(Path, file.relative_to(path).parts)))
        ]
    return list(dict.fromkeys(found))


def read_pictures(path: Path) -> Iterator[Picture.Image]:
    """A photo, upright, or frames spread over a clip, in RGB."""
    try:
        yield _photo(path)
    except UnidentifiedImageError:
        yield from _clip(path)
    except Picture.DecompressionBombError as error:
        raise InputError(
            f"{path}: too many pixels; the limit is "
            f"{MAX_JPEG_PIXELS // 10**6} megapixels for JPEG, "
            f"and {MAX_WHOLE_PIXELS // 10**6} for other kinds"
        ) from error
    except MemoryError as error:
        raise InputError(f"{path}: too large for this machine's memory; save it smaller") from error
    except (OSError, ValueError, SyntaxError, RuntimeError, EOFError) as error:
        raise InputError(f"{path}: cannot be read as a photo: {error}") from error


def _photo(path: Path) -> Picture.Image:
    Picture.MAX_IMAGE_PIXELS = MAX_JPEG_PIXELS // 2  # Pillow refuses at twice this
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with _opened(path) as photo:
            photo.draft("RGB", _working_size(*photo.size))  # a JPEG decodes small at once
            if photo.width * photo.height > MAX_WHOLE_PIXELS:
                raise Picture.DecompressionBombError
            small = (
                photo.point(lambda level: level / 257).convert("L")
                if photo.mode == "I;16"
                else photo
            )
            small = small.convert("RGBA") if small.mode in ("P", "1") else small
            small.thumbnail((WORKING_PX, WORKING_PX))
            upright = ImageOps.exif_transpose(small)
    if upright.mode == "RGB":
        return upright
    backed, upright = Picture.new("RGB", upright.size, "grey"), upright.convert("RGBA")
    backed.paste(upright, mask=upright)
    return backed


def _working_size(width: int, height: int) -> tuple[int, int]:
    scale = min(WORKING_PX / max(width, height), 1)
    return max(round(width * scale), 1), max(round(height * scale), 1)


def _opened(path: Path) -> Picture.Image:
    try:
        return Picture.open(path)
    except UnidentifiedImageError:
        import pillow_heif  # it takes as long to load as a photo to enrol

        pillow_heif.register_heif_opener(thumbnails=False, decode_threads=1)
        return Picture.open(path)


def _clip(path: Path) -> Iterator[Picture.Image]:
    from edge.recordings import Recording  # FFmpeg takes longer to load than a photo to enrol

    try:
        clip = Recording(path)
    except InputError as error:
        raise InputError(f"{path}: neither a photo nor a video") from error
    with closing(clip):
        gap_s = max(clip.duration_s / CLIP_PICTURES, MIN_CLIP_GAP_S) if clip.duration_s else 0.5
        taken = 0
        for frame, time_s in clip.timed():
            if time_s >= taken * gap_s:
                if (taken := taken + 1) > CLIP_PICTURES:  # it has not told its true length
                    return
                size = _working_size(frame.width, frame.height)
                picture = frame.reformat(*size, "rgb24", interpolation="AREA", threads=1)
                yield picture.to_image().rotate(90 * round(frame.rotation / 90), expand=True)
