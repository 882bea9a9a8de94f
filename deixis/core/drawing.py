"""Boxes drawn on a picture."""

from collections.abc import Iterable

from PIL import ImageDraw

from deixis.core.decision import Box
from deixis.core.picture import Picture


def outlined(
    picture: Picture,
    boxes: Iterable[tuple[Box | None, str]],
    colour: str | tuple[int, int, int],
    width: int = 0,
    font_size: int = 0,
) -> Picture:
    """A copy of the picture with each box outlined, and its caption in its corner."""
    image = picture.image.copy()
    pen = ImageDraw.Draw(image)
    width = width or max(1, max(picture.size) // 700)
    for box, caption in boxes:
        if box:
            pen.rectangle(box, outline=colour, width=width)
            pen.text(
                (box[0] + 2 * width, box[1] + width),
                caption,
                "white",
                font_size=font_size or 6 + 4 * max(1, max(picture.size) // 700),
                stroke_width=1,
                stroke_fill="black",
            )
    return Picture(image)


def covered(picture: Picture, boxes: Iterable[tuple[Box, str]]) -> Picture:
    """A copy of the picture in which each box is blank but for its caption."""
    image = picture.image.copy()
    pen, size = ImageDraw.Draw(image), max(16, max(picture.size) // 32)
    marks = [((box[0] + box[2]) / 2, (box[1] + box[3]) / 2, box, text) for box, text in boxes]
    for _, _, (x0, y0, x1, y1), _ in marks:
        pen.rectangle((min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)), "white", "grey")
    for x, y, _, text in marks:
        pen.text(
            (x, y), text, "black", anchor="mm", font_size=size, stroke_width=2, stroke_fill="white"
        )
    return Picture(image)
