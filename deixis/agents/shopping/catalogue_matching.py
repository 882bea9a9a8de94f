"""Which objects in a picture are the catalogue's own products."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from deixis.agents.shopping.catalogue.index import Catalogue
from deixis.agents.shopping.catalogue.products import Product
from deixis.core.boxes import Floats, inside, iou
from deixis.core.decision import Box
from deixis.core.errors import UserError
from deixis.core.picture import Picture
from deixis.core.reference import Id
from deixis.core.scene import SceneObject
from deixis.language import kinds
from deixis.language.object_index import ObjectIndex
from deixis.language.phrases.phrase import Phrase
from deixis.language.vocabulary import Vocabulary
from deixis.models.embedders import SiglipEmbedder
from deixis.models.kept_vectors import picture_vectors
from deixis.tools.describers.colours import main_colours
from deixis.tools.referring.evidence import crop_vectors
from deixis.tools.referring.matching import Matcher

MATCHES = 0.45
"""The least fit of a product's kind and colour at which it may be an object."""
SAME_PICTURE = 0.8
"""The cosine under which a product's own picture is taken not to show an object."""
CLEAR_LEAD = 0.02
RECOGNISED = -4.0
"""SigLIP's log-odds from which a crop may show a kind that the describer has no word for."""
MAX_DISPLAYED = 200
"""The most products that are matched by their looks. No photo displays a larger catalogue."""


def place(
    catalogue: Catalogue,
    found: Sequence[SceneObject],
    picture: Picture | None,
    embedder: SiglipEmbedder | None,
    boxes: bool = True,
) -> list[SceneObject]:
    """The objects that are products, under their ids, and then the others.

    `boxes` is whether the catalogue's were drawn on this picture.
    """
    placed, free = [], {each.id: each for each in found}
    for product in map(catalogue.product, catalogue.boxed if boxes else ()):
        placed.append(_in_its_box(product, free, picture))
    ids = {str(id_): id_ for id_, each in free.items() if each.attributes}
    for row, id_ in enumerate(catalogue.index.ids if ids else ()):
        if str(id_) in ids and not catalogue.product(row).box:  # For a scene file's own ids.
            placed.append(_as_seen(catalogue.product(row), free.pop(ids[str(id_)])))
    objects = [each for each in free.values() if each.box and not each.doubtful]
    if objects and len(catalogue) <= MAX_DISPLAYED:
        rest = [e for e in catalogue.products() if e.id not in {each.id for each in placed}]
        pairs = _pairs(rest, objects, picture, embedder) if rest else []
        # A shopper's grey sofa is not the shop's. Only in its own display does so much agree.
        if placed or len(pairs) >= min(len(rest), max(2, len(objects) / 2)):
            placed += [_as_seen(product, free.pop(seen.id)) for product, seen in pairs]
    return placed + [each.model_copy(update={"id": f"object-{each.id}"}) for each in free.values()]


def _pairs(
    products: list[Product],
    objects: list[SceneObject],
    picture: Picture | None,
    embedder: SiglipEmbedder | None,
) -> list[tuple[Product, SceneObject]]:
    """Where another product fits an object as well, a match might quote the wrong price."""
    fits = _fits(products, objects, picture, embedder)
    rows, columns = linear_sum_assignment(np.where(fits >= MATCHES, fits, 0), maximize=True)
    pairs = [pair for pair in zip(rows, columns, strict=True) if fits[pair] >= MATCHES]
    rivals = np.delete(fits, [row for row, _ in pairs], axis=0).max(0, initial=0)
    return [(products[r], objects[c]) for r, c in pairs if fits[r, c] >= rivals[c] + CLEAR_LEAD]


def _in_its_box(
    product: Product, free: dict[Id, SceneObject], picture: Picture | None
) -> SceneObject:
    """Take out of `free` whatever the describer saw in a product's box."""
    own = product.box
    assert own
    seen = SceneObject(id=product.id, description="")
    if picture:
        width, height = picture.size
        if not inside([own], [(0, 0, width, height)])[0, 0]:
            raise UserError(
                f'The box of item "{product.id}" lies outside the picture, which is {width} by '
                f"{height}: give the picture that the catalogue's boxes were drawn on."
            )
        seen.colours = main_colours(picture.crop(own))
    for each, box in [(each, each.box) for each in free.values() if each.box]:
        same_kind = each.kind == product.kind and inside([box], [own])[0, 0] > 0.7
        if (overlap := iou([box], [own])[0, 0]) >= 0.5 or same_kind:
            del free[each.id]
            seen = each if overlap >= 0.5 else seen
    return _as_seen(product, seen, own)


def _as_seen(product: Product, seen: SceneObject, box: Box | None = None) -> SceneObject:
    """Its attributes stay in the catalogue, where they may change."""
    return SceneObject(
        id=product.id,
        description=product.description,
        kind=product.kind,
        colours=product.colours or seen.colours,
        box=box or seen.box,
        features=seen.features,
    )


def _fits(
    items: list[Product],
    objects: list[SceneObject],
    picture: Picture | None,
    embedder: SiglipEmbedder | None,
) -> Floats:
    """How well each product (row) fits each object."""
    index = ObjectIndex.of(objects)
    matcher = Matcher(index, Vocabulary(index), picture)
    crops = crop_vectors(objects, picture, embedder) if embedder else None

    def likeness(texts: list[str]) -> Floats:
        assert embedder and crops is not None
        said = embedder.embed_texts([f"a photo of {each}." for each in texts])
        return np.asarray(embedder.logits(crops, said).T, np.float64)

    def fit(kind: str, *colours: str) -> Floats:
        own = matcher.fit(Phrase(noun=kind))[0]
        if not own.any() and kind not in kinds.NOUNS and crops is not None:
            # The describer has no word for it, so it is whatever looks more like it than like that.
            said, *named = likeness([f"a {each}" for each in (kind, *(e.kind for e in objects))])
            own = kinds.CLOSE * (said > np.diag(named).clip(RECOGNISED))
        return own * matcher.fit(Phrase(colours=[*colours]))[0]

    # One whose own picture is not at hand can't be told from another that looks like it.
    looks = [None if e.pictured and not e.pictures else (e.kind, *e.colours) for e in items]
    by_look = {look: fit(*look) for look in filter(None, set(looks))}
    # An item that names its colour, and has it, is a better match than one that names none.
    nowhere = np.zeros(len(objects))
    fits = np.array([by_look[e] * (1 if e[1:] else 0.9) if e else nowhere for e in looks])
    plausible = np.flatnonzero((fits >= MATCHES).any(1)).tolist()
    contested = ((fits >= MATCHES).sum(0) > 1).any() or ((fits >= MATCHES).sum(1) > 1).any()
    if crops is not None and contested:
        odds = likeness([items[row].description for row in plausible])
        fits[plausible] += (fits[plausible] >= MATCHES) * 0.02 * (odds + 10).clip(0, 15)
    if embedder and crops is not None and (pictured := [e for e in plausible if items[e].pictures]):
        mains = picture_vectors(embedder, [items[row].pictures[0] for row in pictured])
        gain = (mains @ crops.T if mains.size else 0) - SAME_PICTURE
        fits[pictured] = np.where(gain > 0, fits[pictured] + 5 * gain, 0)
    return fits
