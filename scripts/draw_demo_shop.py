"""Draw the demo shop and write its catalogue and scene: python scripts/draw_demo_shop.py [FOLDER].

The items, brands and prices are invented.
"""

import csv
import json
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

SIZE = (1200, 800)
SCALE = 3
"""Everything is drawn this many times larger and scaled down, which smooths the edges."""
RAIL, SHELF, FLOOR = 290, 205, 700
PAINTS = {
    "red": (196, 38, 44),
    "blue": (52, 88, 150),
    "green": (44, 134, 84),
    "grey": (132, 134, 138),
    "white": (246, 246, 244),
    "yellow": (238, 196, 48),
    "brown": (124, 76, 40),
    "black": (36, 36, 40),
}
COLUMNS = ("id", "name", "colour", "price", "sizes", "brand", "rating", "material", "stock")
ITEMS = [
    ("J1", "Harbour jacket", "red", "$79.99", "S|M|L", "Northline", 4.5, "cotton", 12),
    ("P1", "Everyday jeans", "blue", "$49.50", "28|30|32|34", "Indigo Mill", 4.3, "denim", 30),
    ("D1", "Meadow dress", "green", "$64.00", "XS|S|M", "Fernway", 4.7, "linen", 8),
    ("J2", "Summit jacket", "grey", "$119.00", "M|L|XL", "Cairnwear", 4.8, "wool", 5),
    ("T1", "Studio t-shirt", "white", "$15.00", "XS|S|M|L|XL", "Northline", 4.1, "cotton", 60),
    ("D2", "Poppy dress", "red", "$89.00", "S|M|L", "Fernway", 4.2, "silk", 4),
    ("H1", "Seaside hat", "yellow", "$24.00", "one size", "Fernway", 3.9, "straw", 15),
    ("B1", "Market handbag", "brown", "$95.00", "one size", "Tanner Row", 4.6, "leather", 6),
    ("S1", "Ramble boots", "black", "$110.00", "38|39|40|41|42", "Cairnwear", 4.4, "leather", 9),
    ("C1", "Winter coat", "navy", "$149.00", "S|M|L|XL", "Cairnwear", 4.6, "wool", 7),
    ("K1", "Lambswool scarf", "grey", "$29.00", "one size", "Northline", 4.4, "wool", 0),
]
"""The last two are in the stockroom, and not in the picture."""


class Sketch:
    """One item on a clear layer. Points are in pixels from its anchor."""

    def __init__(self, x, y, paint):
        self.anchor, self.paint = np.array([x, y]), np.array(paint)
        self.layer = Image.new("RGBA", (SIZE[0] * SCALE, SIZE[1] * SCALE))
        self.pen = ImageDraw.Draw(self.layer)

    def at(self, points):
        return [tuple(point) for point in (np.reshape(points, (-1, 2)) + self.anchor) * SCALE]

    def tone(self, shade):
        return (
            shade
            if isinstance(shade, tuple)
            else tuple((self.paint * shade).clip(0, 255).astype(int))
        )

    def panel(self, points, shade=1.0, rounds=2):
        """A piece of cloth, whose corners are cut `rounds` times."""
        ring = np.reshape(points, (-1, 2)).astype(float)
        for _ in range(rounds):
            step = np.roll(ring, -1, 0) - ring
            cut = step * np.minimum(0.25, 7 / np.linalg.norm(step, axis=1, keepdims=True).clip(1))
            ring = np.stack([ring + cut, ring + step - cut], 1).reshape(-1, 2)
        self.pen.polygon(self.at(ring), self.tone(shade), self.tone(0.55), SCALE)

    def whole(self, half, shade=1.0):
        """A panel from its right half."""
        right = np.reshape(half, (-1, 2))
        self.panel(np.concatenate([right, right[::-1] * (-1, 1)]), shade)

    def pair(self, points, shade=1.0):
        for side in (1, -1):
            self.panel(np.reshape(points, (-1, 2)) * (side, 1), shade)

    def seam(self, points, shade=0.6, width=1.3, both=False):
        for side in (1, -1) if both else (1,):
            line = self.at(np.reshape(points, (-1, 2)) * (side, 1))
            self.pen.line(line, self.tone(shade), round(width * SCALE), joint="curve")

    def stud(self, x, y, radius=3, shade=(215, 205, 180)):
        self.pen.ellipse(
            self.at([x - radius, y - radius, x + radius, y + radius]), self.tone(shade)
        )


def jacket(s):
    s.pair([54, 12, 70, 26, 84, 120, 88, 214, 64, 218, 56, 120, 48, 60], 0.9)
    s.pair([63, 208, 89, 204, 90, 222, 65, 226], 0.7)
    s.whole([18, -2, 60, 14, 56, 80, 56, 212])
    s.whole([56, 204, 55, 224], 0.72)
    s.whole([20, -8, 12, 26, 1, 44], 0.42)
    s.pair([17, -10, 36, 8, 30, 40, 16, 32, 2, 46], 1.12)
    s.seam([0, 44, 0, 224], (215, 205, 180), 2.4)
    s.pair([14, 66, 44, 66, 44, 98, 29, 104, 14, 98], 0.94)
    s.pair([13, 62, 45, 62, 45, 76, 29, 80, 13, 76], 1.08)
    s.seam([32, 144, 44, 188], 0.45, 3, both=True)
    for x in (-29, 29):
        s.stud(x, 73)


def jeans(s):
    thread = (214, 164, 84)
    s.whole([46, 8, 56, 70, 54, 180, 50, 320, 14, 320, 8, 180, 1, 96])
    s.seam([31, 100, 32, 300], 1.13, 13, both=True)
    s.whole([46, 4, 48, 22], 0.85)
    s.seam([22, 23, 27, 42, 50, 52], thread, both=True)
    s.seam([0, 22, 0, 84, 9, 72, 9, 22], thread)
    s.seam([52, 70, 50, 180, 47, 312, 16, 312], thread, 1, both=True)
    s.seam([28, 4, 28, 24], 0.6, 4, both=True)
    s.stud(0, 13, 4)


def dress(s):
    s.whole([30, 112, 52, 200, 80, 326, 44, 338, 10, 342])
    for x in (0.25, 0.6):
        s.seam([30 * x, 124, 52 * x, 210, 84 * x, 336], 0.78, 2.5, both=True)
    s.whole([1, 44, 20, 2, 36, 6, 35, 40, 42, 62, 30, 118], 1.05)
    s.whole([31, 108, 33, 124], 0.62)


def t_shirt(s):
    s.whole([1, 18, 14, 14, 22, 0, 56, 14, 86, 66, 60, 82, 50, 62, 52, 196])
    s.seam([23, 3, 16, 20, 0, 25], 0.78, 2, both=True)
    s.seam([55, 15, 50, 62], 0.8, both=True)
    s.seam([0, 188, 51, 188], 0.82, both=True)


def hat(s):
    s.pen.ellipse(s.at([-88, -44, 88, 0]), s.tone(0.95), s.tone(0.55), SCALE)
    s.whole([10, -94, 34, -88, 44, -60, 46, -26, 20, -18], 1.04)
    s.whole([20, -34, 45, -42, 47, -26, 20, -17], (84, 56, 36))


def handbag(s):
    for shift, shade in ((6, 0.6), (0, 0.8)):
        s.pen.arc(s.at([-34 + shift, -142, 34 + shift, -40]), 180, 360, s.tone(shade), 6 * SCALE)
    s.whole([56, -94, 70, 0])
    s.whole([56, -94, 61, -56, 16, -42], 1.16)
    s.stud(0, -48, 7, (226, 186, 84))
    s.seam([0, -7, 62, -7], 1.5, 1, both=True)


def boots(s):
    for x in (-76, -18):
        shift = np.array([x, 0])
        s.panel(
            np.reshape([0, -122, 46, -124, 48, -58, 94, -34, 98, -10, -2, -10], (-1, 2)) + shift,
            1.3,
        )
        sole = [-3, -14, 100, -14, 100, 0, 40, 0, 30, -6, 28, 0, -3, 0]
        s.panel(np.reshape(sole, (-1, 2)) + shift, (110, 84, 56), 1)
        for y in range(-112, -48, 11):
            s.seam([x + 32, y, x + 47, y + 4], (190, 180, 160), 1.6)


DRAWINGS = {
    "J1": (jacket, 130, RAIL + 42),
    "P1": (jeans, 300, RAIL + 42),
    "D1": (dress, 475, RAIL + 42),
    "J2": (jacket, 675, RAIL + 42),
    "T1": (t_shirt, 880, RAIL + 42),
    "D2": (dress, 1075, RAIL + 42),
    "H1": (hat, 260, SHELF),
    "B1": (handbag, 600, SHELF),
    "S1": (boots, 940, SHELF),
}


def room():
    s = Sketch(0, 0, (150, 112, 76))
    s.pen.rectangle(s.at([0, 0, *SIZE]), (222, 214, 200))
    s.pen.rectangle(s.at([0, FLOOR, *SIZE]), (186, 156, 120))
    for x in range(-300, 1500, 120):
        s.seam([x, FLOOR, x + (x - 600) * 0.3, SIZE[1]], 1.05)
    s.panel([90, SHELF, 1110, SHELF, 1110, SHELF + 16, 90, SHELF + 16], rounds=0)
    s.seam([22, 750, 22, RAIL, 1178, RAIL, 1178, 750], (96, 98, 104), 8)
    for _, x, y in DRAWINGS.values():
        if y > RAIL:
            s.seam(
                [
                    x - 8,
                    RAIL + 2,
                    x - 5,
                    RAIL - 9,
                    x + 6,
                    RAIL - 8,
                    x + 7,
                    RAIL + 4,
                    x,
                    RAIL + 14,
                    x,
                    y - 12,
                ],
                (70, 70, 74),
                2.5,
            )
            s.seam([x - 44, y + 12, x, y - 12, x + 44, y + 12], 1.1, 7)
    return s.layer.convert("RGB").resize(SIZE, Image.Resampling.LANCZOS)


def lit(layer, random):
    """The layer at its final size, with soft folds and darker edges."""
    layer = layer.resize(SIZE, Image.Resampling.LANCZOS)
    folds = Image.fromarray(random.integers(0, 256, (10, 70), np.uint8))
    folds = np.asarray(folds.resize(SIZE, Image.Resampling.BICUBIC)) / 255
    body = np.asarray(layer.getchannel("A").filter(ImageFilter.GaussianBlur(9))) / 255
    pixels = np.asarray(layer, float)
    pixels[..., :3] *= (0.7 + 0.24 * body + 0.12 * folds)[..., None]
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def main(folder):
    picture, random, boxes = room(), np.random.default_rng(0), {}
    colours = {item[0]: item[2] for item in ITEMS}
    for id_, (draw, x, y) in DRAWINGS.items():
        sketch = Sketch(x, y, PAINTS[colours[id_]])
        draw(sketch)
        layer = lit(sketch.layer, random)
        outline = layer.getchannel("A")
        shadow = ImageChops.offset(outline, 6, 5).filter(ImageFilter.GaussianBlur(6))
        picture.paste((60, 50, 40), mask=shadow.point(lambda alpha: alpha // 4))
        picture.paste(layer, mask=outline)
        boxes[id_] = " ".join(map(str, outline.point(lambda alpha: alpha // 128).getbbox()))
    folder.mkdir(parents=True, exist_ok=True)
    picture.save(folder / "shop.png", optimize=True)
    fittings = [
        {
            "id": 0,
            "description": "shelf",
            "kind": "shelf",
            "colours": ["brown"],
            "box": [90, SHELF, 1110, SHELF + 16],
        },
        {
            "id": 1,
            "description": "clothes rack",
            "kind": "rack",
            "colours": ["grey"],
            "box": [18, RAIL - 4, 1182, 750],
        },
    ]
    (folder / "scene.json").write_text(json.dumps({"objects": fittings, "size": SIZE}) + "\n")
    with (folder / "catalogue.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [(*item, boxes.get(item[0], "")) for item in ITEMS]
        csv.writer(file, lineterminator="\n").writerows([(*COLUMNS, "box"), *rows])


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "deixis/demo/shop")
