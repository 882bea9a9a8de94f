"""All that speaks for or against each object's being the one that a phrase means, as numbers."""

from dataclasses import dataclass, replace

import numpy as np

from deixis.core.boxes import Floats, area, inside, iou
from deixis.core.choice import Mask
from deixis.core.picture import Picture
from deixis.core.scene import SceneObject
from deixis.language import kinds, lexicon
from deixis.language.phrases.phrase import Phrase
from deixis.language.tokens import plain_words
from deixis.models.embedders import SiglipEmbedder, Vectors
from deixis.models.finders import Finder
from deixis.tools.referring import geometry
from deixis.tools.referring.search import RECALL, ObjectSearch, prefer

PLACES = ("left", "right", "middle", "top", "bottom", "front", "back", "end")
SIZES = ("big", "small", "tall", "shorter")
FINDER = "finder"
"""The start of the names of the columns that are 0 without a finder."""
Columns = dict[str, Floats]


@dataclass(frozen=True)
class Evidence:
    names: list[str]
    looks: Floats
    """A row for each object and a column for each name, each scaled to about -1 to 1."""
    layout: Floats
    """A row for each object: where it is and how large, in shares of the picture."""
    cues: Floats
    """Which places, sizes and ordinals the phrase names."""
    wording: Vectors
    """SigLIP's vector of the phrase, for the ways of saying those that the parser lacks."""


def gathered(
    search: ObjectSearch,
    phrase: Phrase,
    among: Mask,
    embedder: SiglipEmbedder,
    finder: Finder | None,
) -> Evidence:
    objects = [search.index.objects[at] for at in np.flatnonzero(among).tolist()]
    picture, boxes = search.reference.picture, search.boxes[among] / np.tile(search.size, 2)
    noun = phrase.noun or "thing"
    seen, wording = _by_siglip(objects, picture, [phrase.text, noun], embedder)
    compared = {
        **seen,
        **_by_finder(search.boxes[among], picture, [phrase.text, noun], finder),
        **_by_words(search, phrase, among),
        "size": np.log(area(boxes) + 1e-5) / 2 + 1.5,
    }
    rivals = prefer(among, search.fitting(Phrase(noun=phrase.noun)))
    columns = {
        **compared,
        **{f"{name} behind the best": own - own.max() for name, own in compared.items()},
        **_of_the_phrase(phrase, objects),
        **_of_the_boxes(boxes, objects, search.index.codes("kind")[among]),
        **_by_landmarks(search, phrase, among, rivals),
        **_by_mentions(search, phrase, among, rivals),
    }
    looks = np.stack([np.broadcast_to(own, len(objects)) for own in columns.values()], 1)
    return Evidence([*columns], looks.astype(float), _layout(boxes), _cues(phrase), wording)


def crop_vectors(
    objects: list[SceneObject], picture: Picture | None, embedder: SiglipEmbedder
) -> Vectors | None:
    """SigLIP's vector of each object, if there is a picture or its describer left one."""
    width = embedder.embed_texts([]).shape[1]
    # Another describer's features are in another space.
    lacking = [each.box for each in objects if each.box and len(each.features or ()) != width]
    if lacking and not picture:
        return None
    made = iter(embedder.embed_pictures([picture.crop(box) for box in lacking]) if picture else ())
    rows = [e.features if len(e.features or ()) == width else next(made) for e in objects]
    return np.array(rows, np.float32)


def _by_siglip(
    objects: list[SceneObject],
    picture: Picture | None,
    texts: list[str],
    embedder: SiglipEmbedder,
) -> tuple[Columns, Vectors]:
    crops = crop_vectors(objects, picture, embedder)
    assert crops is not None
    boxes = [each.box for each in objects if each.box]
    around = embedder.embed_in_place(picture, boxes) if picture else crops
    texts = [*texts, *(each.kind or each.description for each in objects)]
    said, own = np.split(embedder.embed_texts([f"a photo of {each}." for each in texts]), [2])
    cosines = np.vstack([said @ crops.T, said @ around.T, (own * crops).sum(1)])
    names = ("phrase", "noun", "phrase around", "noun around", "own kind")
    return dict(zip(names, 30 * (cosines - 0.07), strict=True)), said[0]


def _by_finder(
    boxes: Floats, picture: Picture | None, texts: list[str], finder: Finder | None
) -> Columns:
    columns = np.zeros((3, len(boxes)))
    if finder and picture:
        found = finder.find(picture, texts)
        there = (iou(boxes, found.boxes) > 0.5)[..., None] * found.probabilities
        columns = np.vstack([np.log(there.max(1).T + 1e-3) / 2 + 2, np.ones(len(boxes))])
    names = ("phrase", "noun", "present")
    return {f"{FINDER} {name}": own for name, own in zip(names, columns, strict=True)}


def _by_words(search: ObjectSearch, phrase: Phrase, among: Mask) -> Columns:
    """How each object's description fits."""
    fit = search.matcher.fit
    colours = [word for word in plain_words(phrase.text) if word in lexicon.COLOURS]
    return {
        "kind": fit(Phrase(noun=phrase.noun))[0][among] * bool(phrase.noun),
        "description": fit(phrase)[0][among],
        "colour": fit(Phrase(colours=colours[:1]))[0][among] - 1,
    }


def _of_the_phrase(phrase: Phrase, objects: list[SceneObject]) -> Columns:
    person = np.array([each.kind == "person" for each in objects], float)
    worn = kinds.is_clothing(phrase.noun) or phrase.noun in lexicon.BODY_PARTS
    said = {
        "no noun": not phrase.noun,
        "known noun": phrase.noun in kinds.NOUNS,
        "determiner": bool(phrase.determiner),
        "bare": is_bare(phrase),
        "own colour": bool(phrase.colours),
    }
    return {
        **{name: np.array(holds, float) for name, holds in said.items()},
        "person": person,
        # People write "blue shirt" for its wearer, and "the blue shirt" for the shirt.
        "wearer": (2 * person - 1) * (worn and not phrase.determiner),
        "worn": (2 * person - 1) * (worn and bool(phrase.determiner)),
    }


def is_bare(phrase: Phrase) -> bool:
    """Whether it says only what kind of thing is meant."""
    return len(plain_words(phrase.text)) <= len(f"{phrase.determiner} {phrase.noun}".split())


def _of_the_boxes(boxes: Floats, objects: list[SceneObject], sorts: np.ndarray) -> Columns:
    alike, areas = sorts[:, None] == sorts, area(boxes) + 1e-5
    within = inside(boxes, boxes) * alike * (1 - np.eye(len(boxes)))
    confidence = np.array([each.confidence for each in objects])
    return {
        "confidence": 2 * confidence - 1,
        "certainty": -np.log(1.002 - confidence.clip(0, 1)) / 3,
        "doubtful": np.array([each.doubtful for each in objects], float),
        "side": 2 * np.sqrt(areas),
        "size in its kind": np.log(areas / (areas * alike).max(1)) / 2,
        "off centre": 3 * np.linalg.norm(geometry.centres(boxes) - 0.5, axis=1),
        "part of another": within.max(1),
        "holds another": within.max(0),
        "cut off": ((boxes < 0.01) | (boxes > 0.99)).sum(1) / 2,
    }


def _by_landmarks(search: ObjectSearch, phrase: Phrase, among: Mask, rivals: Mask) -> Columns:
    holds, touches, near = np.zeros((3, len(among)))
    for relation, landmarks in phrase.relations:
        related, settled = search.related(rivals, relation, landmarks, replace(phrase, ordinal=0))
        ends = np.any([search.find(each, search.plain)[0] for each in landmarks], axis=0)
        if settled and related.any():
            (touches if relation in ("on", "with") else holds)[:] += 2 * related - 1
        if ends.any():
            gaps = geometry.distances(search.boxes, search.boxes[ends]) / search.size.max()
            near += 2 * np.exp(-5 * np.where(gaps > 0, gaps, 1).min(1)) - 1
    return {"related": holds[among], "touches": touches[among], "near": near[among]}


def _by_mentions(search: ObjectSearch, phrase: Phrase, among: Mask, rivals: Mask) -> Columns:
    """Only the latest mention of anything of the kind counts."""
    latest = next(
        filter(np.any, (rivals & search.only(e) for e in search.mentions[:RECALL])), ~among
    )
    return {"mentioned": 1.0 * latest[among], "named again": 2.0 * latest[among] * is_bare(phrase)}


def _layout(boxes: Floats) -> Floats:
    (x, y), (width, height) = geometry.centres(boxes).T, geometry.sides(boxes).T
    shape = np.log(width / height).clip(-3, 3) / 4
    return np.stack([x, y, np.sqrt(width * height), boxes[:, 3], height, abs(2 * x - 1), shape], 1)


def _cues(phrase: Phrase) -> Floats:
    own = {lexicon.PLACES[place] for place in phrase.places}
    anywhere = {lexicon.PLACES.get(word) for word in plain_words(phrase.text)} - own
    size = lexicon.RANKINGS.get(phrase.ranking)
    cues = [*(place in some for some in (own, anywhere) for place in PLACES)]
    return np.array([*cues, *(size == each for each in SIZES), phrase.ordinal > 1], float)
