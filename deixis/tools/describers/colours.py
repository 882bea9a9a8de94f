"""Colour as the pixels give it. A crop's middle counts most, since its edges are background."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from deixis.core.boxes import Floats
from deixis.core.picture import Picture
from deixis.language.lexicon import BASIC_COLOURS

# Pixels of the first colour are some evidence of the second, in poor light.
IN_SHADE = {("grey", "white"): 0.4, ("brown", "beige"): 0.2, ("brown", "yellow"): 0.1}
SIDE = 32
_BELL = np.exp(-0.5 * (np.linspace(-1, 1, SIDE) / 0.4) ** 2)
WEIGHTS = np.outer(_BELL, _BELL).ravel() / _BELL.sum() ** 2


def shares(crop: Picture) -> Floats:
    """How much of the crop has each of `BASIC_COLOURS`."""
    hue, saturation, value = _pixels(crop)
    hue = hue * 360
    reddish, warm = (hue < 14) | (hue >= 342), hue < 43
    rules = [
        ("black", (value < 0.14) | ((value < 0.22) & (saturation < 0.35))),
        ("white", (saturation < 0.13) & (value > 0.74)),
        ("grey", saturation < 0.13),
        ("pink", reddish & (saturation < 0.55) & (value > 0.65)),
        ("brown", reddish & (saturation < 0.45)),
        ("red", reddish),
        ("brown", warm & (value < 0.62)),
        ("beige", (hue < 66) & (saturation < 0.36) & (value >= 0.5)),
        ("orange", warm),
        ("yellow", (hue < 66) & (value >= 0.5)),
        ("green", hue < 172),
        ("blue", hue < 255),
        ("purple", (hue < 305) | (value < 0.5)),
    ]
    names, conditions = zip(*rules, strict=True)
    named = np.select(
        conditions, [BASIC_COLOURS.index(name) for name in names], BASIC_COLOURS.index("pink")
    )
    return np.asarray(np.bincount(named, WEIGHTS, len(BASIC_COLOURS)), np.float64)


def main_colours(crop: Picture, opinion: Floats | None = None) -> list[str]:
    """The crop's colour, and a second one if it is nearly as strong.

    `opinion` is a model's probability for each of `BASIC_COLOURS`. The model knows object from
    background and allows for the light; the pixels keep it from naming a colour that isn't there.
    """
    seen = shares(crop)
    possible = seen + 0.03
    for (looks, truly), share in IN_SHADE.items():
        possible[BASIC_COLOURS.index(truly)] += share * seen[BASIC_COLOURS.index(looks)]
    strength = seen if opinion is None else possible * opinion
    first, second = np.argsort(-strength)[:2]
    both = strength[second] > 0.7 * strength[first] and min(seen[first], seen[second]) > 0.25
    return [BASIC_COLOURS[first], BASIC_COLOURS[second]] if both else [BASIC_COLOURS[first]]


def histograms(crops: Sequence[Picture]) -> Floats:
    """For each crop, the square roots of a soft histogram over hue, saturation and value."""
    rows = []
    for crop in crops:
        hue, saturation, value = _pixels(crop)
        turn = abs(hue[:, None] * 12 - np.arange(12))
        hues = (1 - np.minimum(turn, 12 - turn)).clip(0)
        grey, *tinted = (np.interp(saturation, [0.05, 0.22, 0.6], ends) for ends in np.eye(3))
        greys = (WEIGHTS * grey) @ _soft_bins(value, 8)
        tints = [(hues.T * WEIGHTS * level) @ _soft_bins(value, 4) for level in tinted]
        rows.append(np.concatenate([greys, np.ravel(tints)]))
    return np.sqrt(rows)


def _soft_bins(values: Floats, bins: int) -> Floats:
    return (1 - abs(values[:, None] * (bins - 1) - np.arange(bins))).clip(0)


def _pixels(crop: Picture) -> Floats:
    small = crop.image.resize((SIDE, SIDE), Image.Resampling.BILINEAR).convert("HSV")
    return np.asarray(small, np.float64).reshape(-1, 3).T / 255
