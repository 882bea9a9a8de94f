"""The one question that best tells some candidates apart, and what a reply to it means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import BaseModel

from deixis.core.boxes import area
from deixis.core.reference import Id, Referent
from deixis.language.english import listed, number_of, with_the
from deixis.language.lexicon import ORDINALS, word_set
from deixis.language.tokens import plain_words
from deixis.tools.referring.geometry import centres, sides

POSITION = "position"
"""An attribute of whatever has a box."""
DESCRIPTION = "description"
MAX_NAMED = 6
"""The most answers that a question spells out."""
MAX_COUNTED = 5
"""The most things that a person is asked to count along."""

_ADJECTIVES = frozenset({"colour", "material", "brand"})


class Clarification(BaseModel):
    text: str
    options: list[Id]
    """In the order that a number in the reply refers to."""
    attribute: str
    answers: dict[str, list[Id]]
    """The options under each value of the attribute."""
    about: Literal["referent", "argument", "reading"] = "referent"
    """Which thing is meant, the value of the argument `attribute`, or what was asked for."""

    @classmethod
    def of_values(
        cls, text: str, attribute: str, values: Sequence[str], ids: Sequence[Id]
    ) -> "Clarification":
        """A question for an argument's value or, with no `attribute`, for a yes or a no."""
        return cls(
            text=text,
            options=list(ids),
            attribute=attribute,
            answers={value: list(ids) for value in values},
            about="argument" if attribute else "reading",
        )

    @property
    def choices(self) -> list[str]:
        return [] if self.about == "referent" else list(self.answers)


def ask(
    options: Sequence[Referent], attributes: Sequence[Sequence[str]], noun: str
) -> Clarification:
    """Ask about the attribute that leaves the fewest options, on average, once it is known.

    `attributes` are in tiers, the easiest to answer about first, and a later tier is used only if
    the earlier ones split nothing. Within a tier, the earlier attribute wins a tie.
    """
    options = in_order(options)
    for tier in attributes:
        splits = {name: answers for name in tier if len(answers := split(options, name)) > 1}
        if splits:
            best = min(splits, key=lambda name: _left_open(splits[name]))
            return question(options, best, noun)
    return question(options, DESCRIPTION, noun)


def _left_open(answers: dict[str, list[Id]]) -> int:
    """In proportion to the options left on average. Answers that go unnamed count as one."""
    sizes = sorted(map(len, answers.values()), reverse=True)
    return sum(size**2 for size in sizes[:MAX_NAMED]) + sum(sizes[MAX_NAMED:]) ** 2


def question(options: Sequence[Referent], attribute: str, noun: str) -> Clarification:
    """Ask about one attribute of options that are `in_order`."""
    answers = split(options, attribute)
    values = list(answers)
    if attribute == DESCRIPTION:
        lines = [f"{at}. {each}" for at, each in enumerate(labels(options)[:10], 1)]
        more = [f"or one of {len(options) - 10} more"] if len(options) > 10 else []
        text = "\n".join([f"Which {noun} do you mean?", *lines, *more])
    elif attribute == POSITION and values[0] == "1":
        start = "top" if _stacked(options) else "left"
        text = f"Which {noun}, counting from the {start}: {listed(values, 'or')}?"
    elif attribute == POSITION and len(values) < len(options):
        text = f"Is that {noun} {listed([_PLACES[value] for value in values], 'or')}?"
    elif len(values) > MAX_NAMED:
        common = sorted(values, key=lambda value: -len(answers[value]))[:MAX_NAMED]
        text = f"Which {attribute}: {listed([*common, 'another'], 'or')}?"
    elif attribute == POSITION and values[0] in _PLACES:
        text = _either([f"the one {_PLACES[value]}" for value in values])
    elif attribute in (*_ADJECTIVES, POSITION):
        text = _either([f"the {value} one" for value in values])
    elif attribute in ("kind", "name"):
        text = _either(list(map(with_the, values)))
    else:
        text = f"Which {attribute}: {listed(values, 'or')}?"
    ids = [each.id for each in options]
    return Clarification(text=text, options=ids, attribute=attribute, answers=answers)


def labels(options: Sequence[Referent]) -> list[str]:
    """Each option's description and, where another has the same, what tells the two apart."""
    found = {each.id: each.description for each in options}
    for text in {*found.values()}:
        twins = in_order([each for each in options if each.description == text])
        names = (POSITION, *twins[0].attributes) if twins[1:] else ()
        if name := next((each for each in names if len(split(twins, each)) == len(twins)), ""):
            start = "top" if name == POSITION and _stacked(twins) else "left"
            for value, [id_] in split(twins, name).items():
                place = (
                    f"{value} from the {start}" if value.isdigit() else _PLACES.get(value, value)
                )
                found[id_] = f"{text} ({place if name == POSITION else f'{name} {value}'})"
    return [found[each.id] for each in options]


def _either(choices: list[str]) -> str:
    return "T" + listed(choices, "or")[1:] + "?"


def split(options: Sequence[Referent], attribute: str) -> dict[str, list[Id]]:
    """The options under each value of an attribute. Empty if some option has none, or several."""
    if attribute == POSITION:
        values = _places(options)
    elif attribute == DESCRIPTION:
        values = [each.description for each in options]
    else:
        cells = (each.attributes.get(attribute) for each in options)
        values = ["" if isinstance(cell, list) else str(cell or "") for cell in cells]
    answers: dict[str, list[Id]] = {}
    spelled: dict[str, str] = {}
    for each, value in zip(options, values, strict=True):
        answers.setdefault(spelled.setdefault(value.casefold(), value), []).append(each.id)
    return answers if all(values) else {}


_PLACES = {
    "left": "on the left",
    "middle": "in the middle",
    "right": "on the right",
    "top": "at the top",
    "bottom": "at the bottom",
}


def _centres(options: Sequence[Referent], axis: int) -> list[float]:
    return [(each.box[axis] + each.box[axis + 2]) / 2 for each in options if each.box]


def _stacked(options: Sequence[Referent]) -> bool:
    across, down = (max(at) - min(at) for at in (_centres(options, 0), _centres(options, 1)))
    return down > 2 * across


def in_order(options: Sequence[Referent]) -> list[Referent]:
    """From left to right, or from the top if they are stacked. Without boxes, as given."""
    if not all(each.box for each in options):
        return list(options)
    along = _centres(options, _stacked(options))
    return [options[at] for at in sorted(range(len(options)), key=along.__getitem__)]


def _places(options: Sequence[Referent]) -> list[str]:
    count = len(options)
    if not all(each.box for each in options) or len({each.box for each in options}) == 1:
        return [""] * count
    names = ("top", "middle", "bottom") if _stacked(options) else ("left", "middle", "right")
    if count == 2:
        boxes = np.array([each.box for each in options], float)
        sizes = area(boxes)
        # One that lies within the other, near its middle, is on neither side.
        level = abs(np.subtract(*centres(boxes))) < 0.1 * sides(boxes).max(0)
        if level.all() and sizes.max() > 1.3 * sizes.min():
            return ["bigger" if each == sizes.max() else "smaller" for each in sizes]
        return [names[0], names[2]]
    if 3 < count <= MAX_COUNTED:
        return [str(at + 1) for at in range(count)]
    if count == 3:
        return list(names)
    along = _centres(options, _stacked(options))
    span = (along[-1] - along[0]) or 1
    return [names[min(int(3 * (at - along[0]) / span), 2)] for at in along]


@dataclass(frozen=True)
class Heard:
    """`chosen`: these are meant. `narrowed`: one of these is. `withdrawn`: none is."""

    outcome: Literal["chosen", "narrowed", "withdrawn"]
    ids: Sequence[Id] = ()


_FILLER = word_set("""
    the a an of them those these please thanks thank you i i'd i'll i'm it it's its is that that's
    this ones mean meant want like take go with just oh um uh er hmm ah ok okay well actually sorry
    yes yeah number option item choice do let's say think guess maybe for in on at side by
""")
_ALL = re.compile(r"(both|all|each|every|everything)( one| two| three| four| five| \d+)?|two both")
_NONE = re.compile(
    r"((no|nope|nah) )*(no|nope|nah|neither|none|nothing|not either|not any|never ?mind"
    r"|forget( about)?|cancel|stop|skip|leave|something else)( one)?"
)
_ANY = re.compile(
    r"(either|any|whichever|whatever|(don't|dont) (mind|care)|(doesn't|doesnt) matter|pick|choose"
    r"|surprise me)( one)?( will| fine| works)?"
)
_OTHER = re.compile(
    r"((no|nope|nah|not|wrong|one|wait|oops|whoops|make|change|switch|swap|to|rather|have"
    r"|prefer) )*other( one)?( instead)?|((no|wait|oops|whoops) )*(not|wrong) one"
)


def _gist(text: str) -> list[str]:
    return [word for word in plain_words(text) if word not in _FILLER]


def means_the_other(message: str) -> bool:
    """Whether a message is "no, the other one" or the like, and says nothing else."""
    return bool(_OTHER.fullmatch(" ".join(_gist(message))))


def hear(reply: str, asked: Clarification, recent: Sequence[Id] = ()) -> Heard | None:
    """Read a reply that needs no knowledge of the options. Any other reply gives None.

    `recent` is what was talked about before the question, which "the other one" rules out.
    """
    options, words = asked.options, _gist(reply)
    gist = " ".join(words)
    places = _numbers(reply, words, len(options))
    if places and all(1 <= at <= len(options) for at in places):
        return Heard("chosen", [options[at - 1] for at in dict.fromkeys(places)])
    bare = [word for word in words if word != "one"]
    for value, ids in asked.answers.items():
        # "The one on the left" is the leftmost, not everything on that side.
        single = asked.attribute == POSITION and "one" in words and len(ids) > 1
        if bare and bare == [word for word in _gist(value) if word != "one"] and not single:
            return Heard("chosen" if "ones" in plain_words(reply) else "narrowed", ids)
    codes = {each.casefold(): each for each in options if isinstance(each, str)}
    if code := codes.get(reply.casefold().strip(" .#")):
        return Heard("chosen", [code])
    if places and max(places) < 20:
        return Heard("narrowed", options)  # No option has that number.
    if gist in ("former", "latter", "former one", "latter one"):
        return Heard("narrowed", list(asked.answers.values())[0 if "former" in gist else -1])
    if _ALL.fullmatch(gist):
        return Heard("chosen", options)
    if _NONE.fullmatch(gist):
        return Heard("withdrawn")
    if _ANY.fullmatch(gist):
        return Heard("chosen", options[:1])
    if means_the_other(reply):
        return Heard("narrowed", [each for each in options if each not in recent] or options)
    return None


def _numbers(reply: str, words: list[str], count: int) -> list[int]:
    """The places in "2", "the second one", "no. 3" or "1 and 3". Empty if there is more to it."""
    if words[:1] == ["no"] and re.match(r"no\.? ?\d", reply, re.IGNORECASE):
        words = words[1:]
    if re.search("[$€£¥]", reply):
        return []
    if words == ["one"]:
        return [] if {"that", "this", "the"} & set(plain_words(reply)) else [1]
    places = []
    for word in words:
        if word not in ("one", "and"):
            place = ORDINALS.get(word) or number_of(word)
            if place is None:
                return []
            places.append(count if place == -1 else place)
    return places
