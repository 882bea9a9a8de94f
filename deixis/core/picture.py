"""A picture as a person sees it: upright, 8-bit RGB, on white."""

import hashlib
import os
import re
import warnings
from base64 import b64decode
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import IO, TypeAlias

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from deixis.core.decision import Box
from deixis.core.errors import UserError, first_line

register_heif_opener()

MAX_PIXELS = 150_000_000
STRIP_PIXELS = 4_000_000
# Pillow's other readers include EPS, which runs Ghostscript on the file.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "HEIF", "AVIF", "PPM")

DATA_URI = re.compile(r"data:([^,]{0,1000});base64,(.*)", re.DOTALL)
_takes_paths = True

PictureSource: TypeAlias = "str | os.PathLike[str] | bytes | Image.Image | Picture"


@dataclass(frozen=True, eq=False)
class Picture:
    """Make one with `Picture.open`. Two pictures are equal when their pixels are."""

    image: Image.Image

    @staticmethod
    def open(source: PictureSource) -> "Picture":
        """Read a path, a data URI, a file's bytes or a PIL image. A URL is never fetched."""
        if isinstance(source, Picture):
            return source
        if not isinstance(source, str | os.PathLike | bytes | Image.Image):
            raise UserError(
                f"A picture is a path, bytes or a PIL image, not {type(source).__name__}."
            )
        encoded = DATA_URI.fullmatch(source) if isinstance(source, str) else None
        if isinstance(source, str) and not (encoded or _takes_paths):
            raise UserError("Send the picture as a data URI: this server opens no path or URL.")
        name = "The picture" if encoded or isinstance(source, bytes | Image.Image) else str(source)
        try:
            source = b64decode(encoded[2]) if encoded else source
            if isinstance(source, Image.Image):
                return Picture(_as_seen(source))
            return _decode(BytesIO(source) if isinstance(source, bytes) else Path(source))
        except FileNotFoundError:
            hint = " Download it first: deixis opens no URL." if "://" in name else ""
            raise UserError(f"{name}: no such picture file.{hint}") from None
        except UnidentifiedImageError:
            raise UserError(
                f"{name} is not a picture that can be read: use JPEG, PNG, WebP, HEIC, AVIF, GIF, "
                "BMP or TIFF."
            ) from None
        except MemoryError:
            raise UserError(f"{name} is too large for the free memory: scale it down.") from None
        except Image.DecompressionBombError:
            raise UserError(
                f"{name} has over {MAX_PIXELS // 10**6} million pixels: scale it down."
            ) from None
        except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
            raise UserError(f"{name} cannot be read as a picture ({first_line(error)}).") from error

    @property
    def size(self) -> tuple[int, int]:
        return self.image.size

    @cached_property
    def digest(self) -> str:
        """A hash of the pixels: what caches and saved state hold in place of the picture."""
        hashed = hashlib.sha256(repr(self.size).encode())
        for box in _strips(self.image):
            hashed.update(self.image.crop(box).tobytes())
        return hashed.hexdigest()

    def crop(self, box: Box) -> "Picture":
        """The part of `box` that lies inside the picture, at least one pixel of it."""
        width, height = self.size
        x0, y0 = min(max(round(box[0]), 0), width - 1), min(max(round(box[1]), 0), height - 1)
        x1, y1 = max(min(round(box[2]), width), x0 + 1), max(min(round(box[3]), height), y0 + 1)
        return Picture(self.image.crop((x0, y0, x1, y1)))

    def reduced(self, longest_side: int) -> Image.Image:
        """The pixels, thinned by a whole factor if a side is longer, and otherwise not copied."""
        factor = -(-max(self.size) // longest_side)
        return self.image.reduce(factor) if factor > 1 else self.image

    def jpeg(self, longest_side: int, quality: int = 85) -> bytes:
        """The picture as a JPEG file, scaled down if need be, with no metadata."""
        image = self.image.copy()
        image.thumbnail((longest_side, longest_side))
        file = BytesIO()
        image.save(file, "JPEG", quality=quality)
        return file.getvalue()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Picture) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)


def refuse_paths() -> None:
    """For a process that serves graphs to others: from now on, no text is opened as a path."""
    global _takes_paths
    _takes_paths = False


def _decode(file: Path | IO[bytes]) -> Picture:
    with (
        warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
        Image.open(file, formats=FORMATS) as image,
    ):
        return Picture(_as_seen(image))


def _as_seen(image: Image.Image) -> Image.Image:
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    if not image.width or not image.height:
        raise ValueError("it has no pixels")
    image.load()
    if image.mode.startswith("I") or image.mode == "F":
        image = _eight_bit(ImageOps.exif_transpose(image))
    # A copy of the largest picture takes 600 MB, so it is converted a strip at a time.
    seen = Image.new("RGB", image.size, "white")
    for box in _strips(image):
        strip = image.crop(box)
        if image.has_transparency_data:
            strip = Image.alpha_composite(
                Image.new("RGBA", strip.size, "white"), strip.convert("RGBA")
            )
        seen.paste(strip.convert("RGB"), box)
    orientation = ExifTags.Base.Orientation
    seen.getexif()[orientation] = image.getexif().get(orientation, 1)
    ImageOps.exif_transpose(seen, in_place=True)
    seen.info = {}
    return seen


def _strips(image: Image.Image) -> Iterator[tuple[int, int, int, int]]:
    rows = max(STRIP_PIXELS // image.width, 1)
    for top in range(0, image.height, rows):
        yield 0, top, image.width, min(top + rows, image.height)


def _eight_bit(image: Image.Image) -> Image.Image:
    # Pillow's own conversion clips at 255, which turns a 16-bit picture white.
    values = np.nan_to_num(np.asarray(image, dtype=np.float32))
    peak = float(values.max())
    if image.mode.startswith("I;16"):
        white = 65535.0
    else:
        white = next((full for full in (1.0, 255.0, 65535.0) if peak <= full), peak)
    return Image.fromarray((values.clip(0) * (255 / white)).round().astype(np.uint8))
