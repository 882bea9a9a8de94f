"""Looking again at a described picture, for what a person names or points at."""

from collections.abc import Sequence

import numpy as np

from deixis.core.boxes import area, inside, iou
from deixis.core.decision import Box
from deixis.core.picture import Picture
from deixis.core.scene import Scene, SceneObject, arranged
from deixis.language import kinds
from deixis.language.phrases.phrase import Phrase
from deixis.models.finders import Finder
from deixis.tools.describers.base import Describer
from deixis.tools.describers.colours import main_colours
from deixis.tools.describers.proposals import Proposal, rounded, sighted

PLAIN, FAINT = 0.3, 0.12
"""The finder's probability from which a thing is there, and from which it may be."""
MAX_OF_A_KIND, MAX_SOUGHT, MAX_OBJECTS = 6, 6, 200
AROUND_A_CLICK = 0.08
"""How far a click on no known object reaches, as a share of the picture's longer side."""


def with_the_named(
    scene: Scene, picture: Picture, phrases: Sequence[Phrase], finder: Finder
) -> Scene:
    """The scene, and whatever the finder sees of the kinds that the phrases name and it lacks."""
    landmarks = (each for phrase in phrases for _, some in phrase.relations for each in some)
    nouns = [each.noun for each in phrases]
    nouns += [each.noun for each in landmarks if not kinds.is_clothing(each.noun)]
    objects = [*scene.objects]
    for noun in [*filter(None, dict.fromkeys(nouns))][:MAX_SOUGHT]:
        if any(not e.doubtful and kinds.fit(noun, e.kind) >= kinds.VAGUER for e in objects):
            continue
        for each in sighted(finder.find(picture, [noun]), FAINT)[:MAX_OF_A_KIND]:
            if not any(_is_the_same(each, known) for known in objects):
                colours = main_colours(picture.crop(each.box))
                found = SceneObject(
                    id=_id_of(each.box, picture),
                    description=f"{' and '.join(colours)} {noun}",
                    kind=noun,
                    colours=colours,
                    box=each.box,
                    confidence=round(each.probability, 3),
                    doubtful=each.probability < PLAIN,
                )
                objects.append(found)
    return _grown(scene, objects)


def with_the_pointed(scene: Scene, picture: Picture, at: Box, describer: Describer) -> Scene:
    """The scene, and whatever is at a place where it has no object."""
    if pointed(scene.objects, at):
        return scene
    if not area([at])[0]:
        reach = AROUND_A_CLICK * max(picture.size) * np.array([-1, -1, 1, 1])
        at = rounded((at + reach).clip(0, np.tile(picture.size, 2)))
    [seen] = describer.describe(picture, {_id_of(at, picture): at}).objects
    return _grown(scene, [*scene.objects, seen])


def pointed(objects: Sequence[SceneObject], at: Box) -> list[SceneObject]:
    """What a click, which is a box of no size, or a dragged box may mean, the likeliest first."""
    boxed = [each for each in objects if each.box]
    boxes = np.array([each.box for each in boxed], float).reshape(-1, 4)
    holds = (boxes[:, :2] <= at[:2]).all(1) & (boxes[:, 2:] >= at[2:]).all(1)
    if area([at])[0]:
        fit = iou([at], boxes)[0]
        # A part of a product is that product, but a part of a person may be their hat.
        for_sale = np.array([bool(each.attributes) for each in boxed], bool)
        meant = (fit >= 0.4) | (for_sale & (inside([at], boxes)[0] > 0.8))
    else:
        fit, meant = 1 / (1 + area(boxes)), holds
    order = sorted(np.flatnonzero(meant).tolist(), key=lambda row: (boxed[row].doubtful, -fit[row]))
    return [boxed[row] for row in order]


def _is_the_same(found: Proposal, known: SceneObject) -> bool:
    worn = known.kind == "person" and kinds.is_clothing(found.label)
    return bool(known.box and iou([found.box], [known.box])[0, 0] > (0.8 if worn else 0.5))


def _id_of(box: Box, picture: Picture) -> str:
    return "-".join([picture.digest[:6], *(f"{corner:.0f}" for corner in box)])


def _grown(scene: Scene, objects: list[SceneObject]) -> Scene:
    objects = [*{each.id: each for each in objects}.values()]
    if not len(scene.objects) < len(objects) <= MAX_OBJECTS:
        return scene
    return scene.model_copy(update={"objects": arranged(objects)})
