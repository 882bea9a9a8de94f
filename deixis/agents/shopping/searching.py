"""Ranking products by what some words mean, and by how a photo looks."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from PIL import Image

from deixis.agents.shopping.catalogue.index import Catalogue
from deixis.agents.shopping.selection import Selection
from deixis.agents.shopping.shop import Shop
from deixis.core.boxes import Floats
from deixis.core.errors import UserError
from deixis.core.picture import Picture
from deixis.language import lexicon
from deixis.language.object_index import ObjectIndex, Rows
from deixis.language.object_words import terms
from deixis.models.embedders import SiglipEmbedder, Vectors
from deixis.models.kept_vectors import text_vectors
from deixis.tools.describers.colours import main_colours
from deixis.tools.meaning import Meanings

READ_CLOSELY, MAX_OFFERED = 32, 4
WORDS = 0.15
"""The weight of shared words, beside the text encoder's cosine."""
SUITS, SUITS_A_NAME, BEHIND_THE_BEST = 0.32, 0.15, 0.04
"""The least fit of a product that suits a need, with and without descriptions to go by, and the
most by which it trails the best."""

MAX_UNINDEXED = 3000
"""The most pictures that a process embeds unasked."""
NEIGHBOURS, SMOOTHING, NAMING = 50, 0.05, 5.0
"""What sort of thing a photo shows is learned from its nearest pictures, by ridge regression with
this penalty, and from SigLIP's cosine with each sort's name, at this weight."""
MAX_SORTS = 300
CLOSE = 0.65
"""The cosine that 99% of product photos reach with another of a large catalogue's."""
SAME_PICTURE, SAME_PIXELS = 0.9, 2.0
"""The least cosine, and the most mean difference in 255ths, of two copies of one picture."""


def suiting(shop: Shop, items: Selection, need: str, message: str) -> Selection:
    """Those that best suit a need, such as "warm for skiing", that a message speaks of."""
    if not items:
        return items
    meanings, index, question = shop.meanings, items.index, message if need in message else need
    shared = WORDS * _words_shared(index, need)
    if len(items) > READ_CLOSELY:
        asked = meanings.text.embed_texts([question])[0]
        items = items.ordered(-(items.catalogue.text_vectors(meanings.text) @ asked) - shared)
    rows = items.rows[:READ_CLOSELY].tolist()
    portraits = [items.catalogue.portraits[row] for row in rows]
    fit = meanings.answering(question, portraits) + shared[rows]
    described = index.having("has", "description")[rows].any()
    if fit.max() < (SUITS if described else SUITS_A_NAME):
        return items.first(0)
    # Where only names are listed, other encoders may know what such goods are for.
    for encoder in () if described else filter(None, (meanings.siglip, meanings.text)):
        sorts = text_vectors(encoder, [_sort(index, row) for row in rows])
        fit = fit + sorts @ encoder.embed_texts([need])[0]
    order = np.argsort(-fit, stable=True)[:MAX_OFFERED]
    best = order[fit[order] >= fit.max() - BEHIND_THE_BEST]
    return replace(items, rows=np.array(rows)[best], ranked=True)


def _words_shared(index: ObjectIndex, text: str) -> Floats:
    """The share of a text's words that each product has, a rare word counting for more."""
    found = np.array([*map(index.mentioning, terms(text))]).reshape(-1, len(index))
    rarity = np.log((len(index) + 1) / (found.sum(1) + 0.5))
    return np.asarray(rarity @ found / (rarity.sum() or 1))


def _sort(index: ObjectIndex, row: int) -> str:
    return index.entries[index.codes("sort")[row]][1]


def looking_like(shop: Shop, items: Selection, photo: Picture) -> tuple[Selection, bool]:
    """Those of the sort that a photo shows, the most like it first, and whether any is close."""
    siglip, catalogue = _siglip(shop), items.catalogue
    seen = siglip.embed_pictures([photo])[0]
    owners, vectors = np.array([row for row, _ in catalogue.pictures], int), _pictures(shop, items)
    cosines = vectors @ seen if vectors.size else np.zeros(len(owners), np.float32)
    likeness = np.zeros(len(catalogue))
    np.maximum.at(likeness, owners, cosines)
    pictured = items.where(likeness > 0)
    if 2 * len(pictured) < len(items) or not items:
        return _named_like(siglip, items, photo, seen, likeness), True
    sorts, names = _sorts(items.index)
    offered = np.flatnonzero(np.isin(owners, pictured.rows) & (cosines > 0))
    near = offered[np.argsort(-cosines[offered], stable=True)[:NEIGHBOURS]]
    known = np.unique(sorts[owners[near]])
    gram = vectors[near] @ vectors[near].T + SMOOTHING * np.eye(len(near))
    votes = cosines[near] @ np.linalg.solve(gram, sorts[owners[near], None] == known)
    votes += NAMING * _naming(siglip, [names[each] for each in known], seen)
    alike = items.where(sorts == known[votes.argmax()]).ordered(-likeness)
    return alike, bool(cosines[near[0]] >= CLOSE)


def _named_like(
    siglip: SiglipEmbedder, items: Selection, photo: Picture, seen: Vectors, likeness: Floats
) -> Selection:
    """Where most products have no picture, their kinds and colours stand in."""
    if not (kinds := [*items.counts("kind")][:MAX_SORTS]):
        return items
    kind = kinds[_naming(siglip, kinds, seen).argmax()]
    hues = main_colours(photo)[:1]
    coloured = items.index.best("colour", lambda own: lexicon.COLOURS[own] in hues)
    return items.where(items.index.having("=kind", kind)).ordered(-likeness, -coloured)


def _naming(siglip: SiglipEmbedder, names: list[str], seen: Vectors) -> Vectors:
    return _captions(siglip, names) @ seen


def _captions(siglip: SiglipEmbedder, names: list[str]) -> Vectors:
    return text_vectors(siglip, [f"a photo of {name}." for name in names])


def index_ahead(catalogue: Catalogue, meanings: Meanings) -> int:
    """Embed now what the first searches would. Gives how many pictures could be read."""
    catalogue.text_vectors(meanings.text)
    if not meanings.siglip:
        return 0
    names = [*catalogue.index.counts("=kind"), *_sorts(catalogue.index)[1].values()]
    _captions(meanings.siglip, names[: 2 * MAX_SORTS])
    return int(catalogue.picture_vectors(meanings.siglip).any(1).sum())


def _sorts(index: ObjectIndex) -> tuple[Rows, dict[int, str]]:
    """Each product's category where those are finer than a shop's departments, or else its kind."""
    categories = index.counts("=category")
    one_each = sum(categories.values()) == index.having("has", "category").sum() == len(index)
    field = "=category" if one_each and 2 * len(categories) >= len(index.values("kind")) else "kind"
    names = {column: name.split(">")[-1].strip() for name, column in index.values(field).items()}
    return index.codes(field), names


def pictured_in(shop: Shop, items: Selection, photo: Picture) -> Selection:
    """The product whose own picture a photo is, if there is one.

    Nothing less will do: two shirts on one model are as alike as two views of one shirt.
    """
    if not (vectors := _pictures(shop, items)).size:
        return items.first(0)
    cosines = vectors @ _siglip(shop).embed_pictures([photo])[0]
    gaps: dict[int, float] = {}
    for at in np.argsort(-cosines)[:5].tolist():
        row, file = items.catalogue.pictures[at]
        if cosines[at] >= SAME_PICTURE:
            with suppress(UserError):
                gap = float(np.abs(_thumbnail(Picture.open(file)) - _thumbnail(photo)).mean())
                gaps[row] = min(gap, gaps.get(row, gap))
    same = [row for row, gap in gaps.items() if gap <= SAME_PIXELS]
    return replace(items, rows=np.array(same if len(same) == 1 else [], int))


def _thumbnail(picture: Picture) -> Floats:
    return np.asarray(picture.image.resize((24, 24), Image.Resampling.BOX), float)


def _siglip(shop: Shop) -> SiglipEmbedder:
    if not shop.meanings.siglip:
        raise UserError("I can't search by a photo here: tell me what you are looking for.")
    return shop.meanings.siglip


def _pictures(shop: Shop, items: Selection) -> Vectors:
    return items.catalogue.picture_vectors(_siglip(shop), MAX_UNINDEXED)
