"""Which object in a picture each catalogue item is."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from scipy.optimize import linear_sum_assignment

from deixis.core.boxes import Floats, inside, iou
from deixis.core.errors import UserError
from deixis.core.picture import Picture
from deixis.core.scene import SceneObject
from deixis.language.phrases.phrase import Phrase
from deixis.language.vocabulary import Vocabulary
from deixis.models.embedders import SiglipEmbedder
from deixis.tools.describers.colours import main_colours
from deixis.tools.referring.matching import Matcher

MATCHES = 0.45
"""The least fit of an item's kind and colour at which it is taken to be an object."""
SAME_PICTURE = 0.8
"""The cosine from which an item's own picture is taken to show an object."""
CLEAR_LEAD = 0.02
MAX_EMBEDDED = 200
"""The most items that SigLIP looks at. Past that, only the words of the catalogue count."""


def place(
    items: Sequence[SceneObject],
    found: Sequence[SceneObject],
    picture: Picture | None,
    embedder: SiglipEmbedder | None,
) -> list[SceneObject]:
    """The items, those in view with their boxes, and then the objects that are no item.

    An item with no box of its own stays out of view unless it fits an object better than every
    other such item does, because a wrong match would quote a wrong price.
    """
    placed, free = list(items), {each.id: each for each in found}
    for at, item in enumerate(items):
        if item.box and picture:
            placed[at] = _in_its_box(item, free, picture)
    ids = {str(id_): id_ for id_, each in free.items() if each.attributes}
    for at, item in enumerate(placed):
        if not item.box and str(item.id) in ids:  # A catalogue for a scene file's own ids.
            placed[at] = _as_seen(item, free.pop(ids[str(item.id)]))
    open_places = [at for at, item in enumerate(placed) if not item.box]
    objects = [each for each in free.values() if each.box]
    if open_places and objects:
        fits = _fits([placed[at] for at in open_places], objects, picture, embedder)
        rows, columns = linear_sum_assignment(np.where(fits >= MATCHES, fits, 0), maximize=True)
        pairs = [pair for pair in zip(rows, columns, strict=True) if fits[pair] >= MATCHES]
        rivals = np.delete(fits, [row for row, _ in pairs], axis=0).max(0, initial=0)
        for row, column in pairs:
            if fits[row, column] >= rivals[column] + CLEAR_LEAD:
                at = open_places[row]
                placed[at] = _as_seen(placed[at], free.pop(objects[column].id))
    others = [each.model_copy(update={"id": f"object-{each.id}"}) for each in free.values()]
    return placed + others


def _in_its_box(
    item: SceneObject, free: dict[int | str, SceneObject], picture: Picture
) -> SceneObject:
    """Take out of `free` whatever the describer saw in an item's box."""
    assert item.box
    width, height = picture.size
    if not inside([item.box], [(0, 0, width, height)])[0, 0]:
        raise UserError(
            f'The box of item "{item.id}" lies outside the picture, which is {width} by {height}: '
            "give the picture that the catalogue's boxes were drawn on."
        )
    seen = SceneObject(id=item.id, description="", colours=main_colours(picture.crop(item.box)))
    for each, box in [(each, each.box) for each in free.values() if each.box]:
        same_kind = each.kind == item.kind and inside([box], [item.box])[0, 0] > 0.7
        if (overlap := iou([box], [item.box])[0, 0]) >= 0.5 or same_kind:
            del free[each.id]
            seen = each if overlap >= 0.5 else seen
    return _as_seen(item, seen)


def _as_seen(item: SceneObject, seen: SceneObject) -> SceneObject:
    looks = {"box": item.box or seen.box, "features": seen.features}
    return item.model_copy(update={**looks, "colours": item.colours or seen.colours})


def _fits(
    items: list[SceneObject],
    objects: list[SceneObject],
    picture: Picture | None,
    embedder: SiglipEmbedder | None,
) -> Floats:
    """How well each item (row) fits each object."""
    matcher = Matcher(
        objects, Vocabulary(objects), picture, embedder if len(items) <= MAX_EMBEDDED else None
    )
    looks = [(item.kind, *item.colours) for item in items]
    by_look = {
        look: matcher.fit(Phrase(noun=look[0], colours=list(look[1:]), determiner="a"))[0]
        for look in set(looks)
    }
    # An item that names its colour, and has it, is a better match than one that names none.
    fits = np.array([by_look[look] * (1 if look[1:] else 0.9) for look in looks])
    matcher.embedder = embedder
    everything = np.ones(len(objects), bool)
    plausible = np.flatnonzero((fits >= MATCHES).any(1)).tolist()
    contested = ((fits >= MATCHES).sum(0) > 1).any() or ((fits >= MATCHES).sum(1) > 1).any()
    for row in plausible if contested and len(plausible) <= MAX_EMBEDDED else ():
        if (odds := matcher.likeness(items[row].description, everything)) is not None:
            fits[row] += (fits[row] >= MATCHES) * 0.02 * (odds + 10).clip(0, 15)
    pictured = [row for row, item in enumerate(items) if "image" in item.attributes]
    if embedder and picture and 0 < len(pictured) <= MAX_EMBEDDED:
        crops = embedder.embed_pictures([picture.crop(each.box) for each in objects if each.box])
        for row in pictured:
            with suppress(UserError):  # An unreadable picture is reported when it is asked about.
                own = embedder.embed_pictures([Picture.open(items[row].attributes["image"])])[0]
                fits[row] += 5 * (crops @ own - SAME_PICTURE).clip(0)
    return fits
