"""Training pictures for a detector: windows on real scenes, and scenes composed from crops."""

import random
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from deixis.core.boxes import inside
from deixis.core.decision import Box
from deixis.core.picture import Picture
from deixis.evals.describer.data import Crop, Gallery

SHARE = 0.64
"""The side of a training picture, as a share of a scene's shorter side."""
WINDOW = 640
"""The side of a composed picture: that share of SIMMC's height, from which the crops come."""
# With this many real scenes, every training picture comes from one.
ENOUGH_SCENES = 200


class Window(NamedTuple):
    picture: Picture
    boxes: list[Box]
    crops: list[Crop]


def windows(gallery: Gallery, seed: int) -> Iterator[Window]:
    """An endless stream. The fewer real scenes there are, the more of it is composed."""
    rng = random.Random(seed)
    scenes = list(gallery.scenes.values())
    loose = [crop for crop in gallery.crops if crop.box is None]
    while True:
        real = not loose or rng.random() < len(scenes) / ENOUGH_SCENES
        window = cut(rng.choice(scenes), rng) if real else compose(loose, rng)
        if window.boxes:
            yield window


def cut(objects: Sequence[Crop], rng: random.Random) -> Window:
    """A square around one of a scene's objects, with every object that is mostly inside it."""
    placed = [(crop.box, crop) for crop in objects if crop.box]
    (x0, y0, x1, y1), chosen = rng.choice(placed)
    picture = Picture.open(chosen.file)
    side = round(SHARE * min(picture.size) * rng.uniform(0.8, 1.25))
    left, top = (
        round(min(max(middle - side * rng.uniform(0.2, 0.8), 0), length - side))
        for middle, length in zip(((x0 + x1) / 2, (y0 + y1) / 2), picture.size, strict=True)
    )
    moved = [((b[0] - left, b[1] - top, b[2] - left, b[3] - top), crop) for b, crop in placed]
    return _framed(picture.crop((left, top, left + side, top + side)).image, moved)


def compose(crops: Sequence[Crop], rng: random.Random) -> Window:
    """Rows of crops, some overlapping as on a rail, before panels in the shops' own colours."""
    canvas = _backdrop(crops, rng)
    placed: list[tuple[Box, Crop]] = []
    top = rng.randint(-30, 80)
    while top < WINDOW - 60:
        height, left = rng.choice([110, 150, 200, 280, 380]), rng.randint(-30, 200)
        crowded = rng.random() < 0.5
        while left < WINDOW - 30:
            crop = rng.choice(crops)
            image = _varied(_opened(crop), height, rng)
            y = top + rng.randint(-10, 10)
            canvas.paste(image, (left, y), _feathered(image.size))
            placed.append(((left, y, left + image.width, y + image.height), crop))
            gap = rng.uniform(-0.4, 0.05) * image.width if crowded else rng.uniform(5, 140)
            left += max(round(image.width + gap), 8) + (rng.random() < 0.2) * rng.randint(40, 250)
        top += height + rng.randint(10, 120)
    return _framed(canvas, placed)


def _framed(image: Image.Image, placed: Sequence[tuple[Box, Crop]]) -> Window:
    side = image.width
    shown = inside([box for box, _ in placed], [(0, 0, side, side)])[:, 0] > 0.4
    kept = [each for each, show in zip(placed, shown, strict=True) if show]
    boxes = [(max(b[0], 0), max(b[1], 0), min(b[2], side), min(b[3], side)) for b, _ in kept]
    return Window(Picture(image), boxes, [crop for _, crop in kept])


def _backdrop(crops: Sequence[Crop], rng: random.Random) -> Image.Image:
    # A crop's corner shows the shop behind it. Stretched into panels with straight edges, corners
    # teach the detector that the rectangle around a pasted crop is not what makes it an object.
    def panel(width: int, height: int) -> Image.Image:
        source = _opened(rng.choice(crops))
        w, h = max(source.width // 6, 1), max(source.height // 10, 1)
        x = rng.choice([0, source.width - w])
        return source.resize((width, height), Image.Resampling.BILINEAR, (x, 0, x + w, h))

    canvas = panel(WINDOW, WINDOW)
    for _ in range(rng.randint(10, 30)):
        size = [rng.choice([8, 25, 60, 140, 300, 600]) for _ in range(2)]
        canvas.paste(panel(*size), (rng.randint(-100, WINDOW), rng.randint(-100, WINDOW)))
    return canvas


def _varied(image: Image.Image, tallest: int, rng: random.Random) -> Image.Image:
    scale = min(rng.uniform(0.8, 1.5), tallest / image.height, 0.6 * WINDOW / image.width)
    size = round(image.width * scale * rng.uniform(0.8, 1.1)), round(image.height * scale)
    image = image.resize((max(size[0], 8), max(size[1], 8)), Image.Resampling.BILINEAR)
    image = ImageEnhance.Brightness(image).enhance(rng.uniform(0.85, 1.2))
    return ImageOps.mirror(image) if rng.random() < 0.5 else image


def _feathered(size: tuple[int, int]) -> Image.Image:
    """A mask with soft edges and round corners, where a crop shows its old background."""
    mask = Image.new("L", size)
    ImageDraw.Draw(mask).rounded_rectangle((1, 1, size[0] - 2, size[1] - 2), min(size) // 4, 255)
    return mask.filter(ImageFilter.BoxBlur(max(min(size) // 25, 1)))


@lru_cache(maxsize=2000)
def _opened(crop: Crop) -> Image.Image:
    image = crop.open().image
    image.thumbnail((400, 400))
    return image
