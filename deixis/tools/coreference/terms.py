"""The words that describe goods and their places, as positions in one vector."""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from deixis.tools.words import word_set

# In each entry the first word names the term and the rest are other ways to say it.
_COLOURS = (
    "black, white cream ivory, grey gray silver charcoal, blue navy teal denim, brown, "
    "beige tan khaki, red, maroon burgundy, pink, purple, violet lavender, green, olive, "
    "yellow golden gold mustard, orange, wooden wood"
)
_PATTERNS = (
    "light lighter pale bright, dark darker, dirty, plain solid, "
    "striped stripe stripes striples streaks, checkered plaid checked, "
    "spotted spots dotted dots polka, camouflage camo army, floral leafy flowery, "
    "holiday christmas festive, diamond diamonds argyle, "
    "patterned design print printed star graphic, multicolored colorful tricolor, leather, "
    "velvet, knit, sleeveless, long, short, tall, small little, round circular, metal"
)
_KINDS = (
    "jacket, coat overcoat, hoodie hoody hooded sweatshirt, suit blazer, vest, "
    "sweater jumper cardigan, shirt polo, tshirt tee, blouse, tanktop tank, garmenttop, "
    "dress dresses gown, skirt, jeans, trousers slacks, pants, joggers sweatpants, "
    "hat cap beanie, shoe sneaker boot, rug arearug carpet, bed, chair seat, "
    "couchchair armchair ottoman, sofa couch couches loveseat, table desk, coffeetable, "
    "endtable nightstand, lamp, shelves shelf shelving bookcase bookshelf"
)
_PLACES = (
    "left leftmost lefthand, right rightmost righthand, middle center centre central, "
    "top up upper high higher above, bottom lower low down below, "
    "front closest closer nearest near foreground forefront close, "
    "back far further furthest farthest farther rear, wall, rack carousel, table tables, "
    "shelf shelves shelving, cubby cubbies cubicle compartment cubbyhole cube, "
    "cabinet closet cupboard wardrobe dresser, display stand, floor, row tier, "
    "hanging hang hangs hung, folded, corner, end, mirror, door window entrance, counter, "
    "partition divider"
)
_NEAR = {
    0.8: (
        "purple violet, jeans pants, trousers pants, joggers pants, chair couchchair, "
        "table coffeetable, table endtable, shirt tshirt, garmenttop blouse, garmenttop tanktop, "
        "garmenttop shirt, garmenttop tshirt"
    ),
    0.6: (
        "red maroon, green olive, brown wooden, brown beige, jacket coat, shirt blouse, "
        "sofa couchchair, jacket suit, trousers joggers, garmenttop sweater, shirt tanktop"
    ),
    0.3: (
        "black grey, white grey, red pink, purple pink, violet pink, maroon purple, "
        "maroon brown, orange brown, yellow beige, yellow orange, yellow brown, olive brown, "
        "white beige, red orange, jacket hoodie, coat hoodie, hoodie sweater, shirt sweater, "
        "jeans trousers, jeans joggers, blouse tshirt, blouse tanktop, vest shirt, vest jacket, "
        "coffeetable endtable, coat suit"
    ),
}
SPARE_KINDS = 32
"""Room for a scene's own words ("teapot"), which are then matched like any type."""

NAMES: list[str] = []


def _block(entries: str, spare: int = 0) -> tuple[slice, dict[str, int]]:
    start, index = len(NAMES), {}
    for entry in entries.split(","):
        index.update(dict.fromkeys(entry.split(), len(NAMES)))
        NAMES.append(entry.split()[0])
    NAMES.extend([""] * spare)
    return slice(start, len(NAMES)), index


COLOUR, COLOURS = _block(_COLOURS)
PATTERN, PATTERNS = _block(_PATTERNS)
KIND, KINDS = _block(_KINDS, SPARE_KINDS)
PLACE, PLACES = _block(_PLACES)
KINDS |= {word + "s": term for word, term in KINDS.items()}
BLOCKS = (COLOUR, PATTERN, KIND, PLACE)
SIZE = len(NAMES)
APPEARANCE = COLOURS | PATTERNS | KINDS

NEARNESS = np.eye(SIZE, dtype=np.float32)
"""How readily one term is said for another."""
for _value, _pairs in _NEAR.items():
    for _pair in _pairs.split(","):
        _a, _b = (APPEARANCE[word] for word in _pair.split())
        NEARNESS[_a, _b] = NEARNESS[_b, _a] = _value

_COMPOUND = re.compile(r"\b(t|tank|coffee|end|couch|arm|sweat)[- ](shirt|top|table|chair|pants)")
_RENAMED = {
    "side table": "endtable",
    "sofa chair": "couchchair",
    "as well as": "and",
    "tee shirt": "tshirt",
}
_TOKEN = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)?|[,.?!;:]")
_FUNCTION_WORDS = word_set("a an the and or of with in on for one ones to by from it is this item")


@lru_cache(maxsize=1 << 15)
def tokenise(text: str) -> tuple[str, ...]:
    """Lower-case words, numbers and punctuation, with names such as "coffee table" as one word."""
    text = text.lower()
    for phrase, word in _RENAMED.items():
        text = text.replace(phrase, word)
    return tuple(_TOKEN.findall(_COMPOUND.sub(r"\1\2", text)))


def own_words(descriptions: Iterable[str]) -> tuple[str, ...]:
    """The words of these descriptions that are no known term."""
    words = (word for description in descriptions for word in _unknown(description))
    return tuple(dict.fromkeys(words))


@lru_cache(maxsize=1 << 12)
def _unknown(description: str) -> tuple[str, ...]:
    known = APPEARANCE.keys() | PLACES.keys() | _FUNCTION_WORDS
    return tuple(
        word.removesuffix("s")
        for word in tokenise(description)
        if word.isalpha() and word not in known
    )


def term_of(word: str, own: tuple[str, ...]) -> int | None:
    """The term for a word of appearance, if it is one."""
    if word in APPEARANCE:
        return APPEARANCE[word]
    singular = word.removesuffix("s")
    return KIND.stop - SPARE_KINDS + own.index(singular) if singular in own else None


@lru_cache(maxsize=1 << 12)
def described(description: str, own: tuple[str, ...] = ()) -> np.ndarray:
    """The terms of an object's description."""
    vector = np.zeros(SIZE, dtype=np.float32)
    for word in tokenise(description):
        # "Denim" says blue in speech, but a catalogue gives the colour separately.
        if word != "denim" and (term := term_of(word, own)) is not None:
            vector[term] = 1
    if _unknown(description) and not vector[KIND].any():
        vector[KIND.stop - 1] = 1  # It is of some kind, but not one that was named.
    return vector
