"""A file, turned into upright RGB pixels."""

import io
from pathlib import Path

from PIL import Image, ImageOps, UnidentifiedImageError

from cutline.errors import PhotoError, describe

MAX_SIDE = 2048


def decode(source: Path | bytes) -> Image.Image:
    """The photo upright, in RGB, and no longer than `MAX_SIDE` on either side."""
    try:
        with Image.open(io.BytesIO(source) if isinstance(source, bytes) else source) as stored:
            photo = ImageOps.exif_transpose(stored).convert("RGB")
    except UnidentifiedImageError as error:
        raise PhotoError("not an image in a known format") from error
    except OSError as error:
        raise PhotoError(describe(error)) from error
    photo.thumbnail((MAX_SIDE, MAX_SIDE))
    return photo
