"""The pictures in the files and folders that a user names."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image as Picture
from PIL import ImageOps, UnidentifiedImageError

from edge.arrays import Image
from edge.errors import InputError
from edge.geometry import fitted, resized

MAX_PHOTO_PIXELS = 250_000_000  # a phone's largest has 200 million
WORKING_PX = (1600, 1600)
CLIP_PICTURES, MIN_CLIP_GAP_S = 48, 0.1
_LITTER = {"thumbs.db", "desktop.ini", "@eadir", "__macosx"}
_HEIC = {".heic", ".heif"}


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


def read_pictures(path: Path) -> Iterator[Image]:
    """A photo, upright, or frames spread over a clip."""
    if path.suffix.lower() in _HEIC:
        raise InputError(f"{path}: HEIC is not read; export it as JPEG")
    try:
        yield _photo(path)
    except UnidentifiedImageError:
        yield from _clip(path)
    except Picture.DecompressionBombError as error:
        raise InputError(f"{path}: over {MAX_PHOTO_PIXELS // 10**6} megapixels") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{path}: cannot be read as a photo: {error}") from error


def _photo(path: Path) -> Image:
    Picture.MAX_IMAGE_PIXELS = MAX_PHOTO_PIXELS // 2  # Pillow refuses at twice this
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with Picture.open(path) as photo:
            photo.draft("RGB", fitted(*photo.size, WORKING_PX))  # a JPEG decodes small at once
            upright = ImageOps.exif_transpose(photo).convert("RGB")
    upright.thumbnail(WORKING_PX)
    return np.asarray(upright)[..., ::-1].copy()


def _clip(path: Path) -> Iterator[Image]:
    from edge.capture.files import VideoFile  # FFmpeg takes longer to load than a photo to enrol

    try:
        clip = VideoFile(path, (16, 16))
    except InputError as error:
        raise InputError(f"{path}: neither a photo nor a video") from error
    with closing(clip):
        gap_s = max(clip.duration_s / CLIP_PICTURES, MIN_CLIP_GAP_S) if clip.duration_s else 0.5
        due_s = 0.0
        for frame in clip:
            if frame.time_s >= due_s:
                due_s += gap_s
                yield resized(frame.full, fitted(*frame.full_size, WORKING_PX))
