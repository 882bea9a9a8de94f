"""Phrases made from a photo's own objects, for what people's training phrases never show.

Those always mean one large thing that is there, and follow no earlier mention.
"""

import random
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from deixis.core.boxes import area, nesting
from deixis.core.decision import Box
from deixis.core.picture import Picture
from deixis.core.reference import Id
from deixis.core.scene import Scene, SceneObject
from deixis.language import kinds, lexicon
from deixis.models.finders import Finder
from deixis.tools.describers import colours
from deixis.tools.describers.looking import FAINT, PLAIN
from deixis.tools.describers.proposals import sighted
from deixis.tools.referring import geometry
from deixis.tools.referring.search import PROMINENT

PLACES = {
    "left": ("the {} on the left", "the leftmost {}", "the {} furthest to the left", "left {}"),
    "right": (
        "the {} on the right",
        "the rightmost {}",
        "the {} furthest to the right",
        "right {}",
    ),
    "top": ("the {} at the top", "the top {}"),
    "bottom": ("the {} at the bottom", "the lower {}"),
    "middle": ("the {} in the middle",),
}
RELATIONS = {
    "near": "next to",
    "left": "to the left of",
    "right": "to the right of",
    "above": "above",
    "below": "under",
}
NOUNS = sorted(each for each in kinds.NOUNS if kinds.is_particular(each))


class Drill(NamedTuple):
    text: str
    boxes: Sequence[Box]
    """What it may mean, each as likely as it is large. None, if it isn't there."""
    mentioned: tuple[Id, ...] = ()


def drills(
    scene: Scene, picture: Picture, finder: Finder | None, draw: random.Random
) -> list[Drill]:
    groups: dict[str, list[SceneObject]] = {}
    for each in sorted(scene.objects, key=lambda each: (each.doubtful, -each.confidence)):
        others, own = _boxes(groups.get(each.kind, [])), _boxes([each])
        # A doubtful box that stands apart from the others of its kind is mostly one more.
        nested = nesting(own, others).max(initial=0)
        if own and (not each.doubtful or (nested < 0.6 and each.confidence > 0.45)):
            groups.setdefault(each.kind, []).append(each)
    made: list[list[Drill]] = [[], [], [], [], []]
    for kind, group in groups.items():
        sizes = area(_boxes(group))
        noticed = [*compress(group, sizes >= PROMINENT * sizes.max())]
        name = draw.choice([kind, *(e for e in NOUNS if kinds.canonical(e) == kind != "person")])
        made[0] += _bare(name, noticed, draw)
        made[1] += _placed(name, noticed, picture, draw)
        made[2] += _coloured(name, group, picture, draw)
        made[3] += _related(name, noticed, [own[0] for own in groups.values() if not own[1:]])
    made[4] += _sought(scene, picture, finder, draw) if finder else ()
    shares = zip(made, (5, 4, 3, 2, 5), strict=True)
    return [each for some, most in shares for each in draw.sample(some, min(most, len(some)))]


def _boxes(objects: Sequence[SceneObject]) -> list[Box]:
    return [each.box for each in objects if each.box]


def _bare(name: str, group: list[SceneObject], draw: random.Random) -> Iterator[Drill]:
    yield Drill(f"the {name}", _boxes(group))
    if group[1:]:
        again = draw.choice(group)
        yield Drill(f"the {name}", _boxes([again]), (again.id,))


def _placed(
    name: str, group: list[SceneObject], picture: Picture, draw: random.Random
) -> Iterator[Drill]:
    boxes, size = np.array(_boxes(group)), np.array(picture.size, float)
    costs = {
        draw.choice(forms): geometry.remoteness(boxes, [place], size) / 0.08
        for place, forms in PLACES.items()
        if place != "middle" or len(group) == 3
    }
    costs |= {"the biggest {}": -2 * np.log(area(boxes)), "the smaller {}": 2 * np.log(area(boxes))}
    for form, cost in costs.items() if group[1:] else ():
        first, second = np.argsort(cost)[:2]
        if cost[second] - cost[first] > 1:
            earlier = (draw.choice(group).id,) * (draw.random() < 0.4)
            yield Drill(form.format(name), _boxes([group[first]]), earlier)


def _coloured(
    name: str, group: list[SceneObject], picture: Picture, draw: random.Random
) -> Iterator[Drill]:
    form = "the person in {0}" if name == "person" else "the {0} {1}"
    colour = draw.choice(draw.choice(group).colours)
    earlier = (draw.choice(group).id,) * (draw.random() < 0.3)
    yield Drill(
        form.format(colour, name), _boxes([e for e in group if colour in e.colours]), earlier
    )
    seen = np.max([colours.shares(picture.crop(box)) for box in _boxes(group)], axis=0)
    lacking = [
        each for each, share in zip(lexicon.BASIC_COLOURS, seen, strict=True) if share < 0.01
    ]
    if lacking := [each for each in lacking if all(each not in e.colours for e in group)]:
        yield Drill(form.format(draw.choice(lacking), name), [])


def _related(name: str, group: list[SceneObject], singles: list[SceneObject]) -> Iterator[Drill]:
    boxes = np.array(_boxes(group))
    for landmark in singles if group[1:] else ():
        for relation, words in RELATIONS.items():
            holds = geometry.related(relation, boxes, np.array([landmark.box]), False)
            if holds.sum() == 1:
                text = f"the {name} {words} the {landmark.kind}"
                yield Drill(text, _boxes([group[holds.argmax()]]))


def _sought(scene: Scene, picture: Picture, finder: Finder, draw: random.Random) -> Iterator[Drill]:
    """Kinds that the describer didn't report, where the finder leaves no doubt either way."""
    nouns = [e for e in NOUNS if not any(kinds.fit(e, each.kind) for each in scene.objects)]
    best = finder.find(picture, nouns).probabilities.max(0)
    plain = [noun for noun, own in zip(nouns, best, strict=True) if own >= PLAIN]
    for noun in draw.sample(plain, min(3, len(plain))):
        found = sighted(finder.find(picture, [noun]), PLAIN)
        colour = colours.main_colours(picture.crop(found[0].box))[0]
        yield Drill(f"the {noun}", [each.box for each in found])
        yield Drill(f"the {colour} {noun}", [found[0].box])
    faint = [noun for noun, own in zip(nouns, best, strict=True) if own < 1.5 * FAINT]
    for noun in draw.sample(faint, min(4, len(faint))):
        form = draw.choice(["the {}", "the {}", *PLACES["left"][:1], "the black {}"])
        yield Drill(form.format(noun), [])
