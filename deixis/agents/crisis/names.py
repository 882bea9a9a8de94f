"""What people call categories, events and authors."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from deixis.agents.crisis.replies import spoken
from deixis.core.errors import UserError, suggest
from deixis.core.rows import column_key
from deixis.language import tokens
from deixis.language.closed_forms import glossary
from deixis.language.english import listed, singular
from deixis.language.lexicon import word_set
from deixis.language.spelling import nearest_spelling
from deixis.language.tokens import plain_words

_ARTICLES = word_set("the event disaster one area s de del du la le l el o a do da der dem das")
_JOIN = r"(?:,? (?:and |or )?|/)"
_AID = r"(?:rescues?|volunteer(?:ing|s)?|donations?)"
_BUILT = r"(?:infra(?:structure)?|utility|utilities)"

# Words that stand for a whole category.
NAMES = {
    "affected_individuals": (
        r"affected (?:individuals?|people|persons?)|(?:people|individuals) affected"
        r"|casualt(?:y|ies)"
    ),
    "infrastructure_and_utility_damage": (
        rf"{_BUILT}(?:{_JOIN}{_BUILT})?(?: damages?)?|damages?(?: to {_BUILT})?"
    ),
    "rescue_volunteering_or_donation_effort": (
        rf"{_AID}(?:{_JOIN}{_AID})*(?: efforts?)?|(?:relief|aid) efforts?"
    ),
    "other_relevant_information": (
        r"other(?: relevant)? info(?:rmation)?|other relevant|general info(?:rmation)?"
    ),
    "not_humanitarian": (
        r"(?:not|non)[ -]?humanitarian|irrelevant|not relevant|unrelated|off[ -]topic|spam"
    ),
}
# Words for a part of one. They name it where a category is called for, and are a topic elsewhere.
PARTS = {
    "affected_individuals": (
        r"affected|(?:injur\w+|dead|missing|trapped|displaced)(?: (?:person|people))?|deaths?"
        r"|victims?|people"
    ),
    "infrastructure_and_utility_damage": (
        r"damaged|destruction|(?:road|building|property|vehicle) damage|(?:power )?outages?"
    ),
    "rescue_volunteering_or_donation_effort": r"aid|relief|fundrais\w+|charity|donate",
    "other_relevant_information": r"other|info|information|warning|advice|update",
    "not_humanitarian": (
        r"(?:not |un|non-?)informative|not useful|useless|noise|junk|(?:advert\w*|ad|joke)s?"
    ),
}
HAZARDS = glossary("hazards")


def category_pattern(category: str, loosely: bool = False) -> str:
    """Matches a category's own name, however it is spaced, and what else people call it."""
    own = r"[\W_]+".join(map(re.escape, tokens.words(category.replace("_", " ")) or [category]))
    return "|".join(
        filter(None, [f"{own}s?", NAMES.get(category), PARTS.get(category) if loosely else None])
    )


def category_in(words: str, categories: Sequence[str], loosely: bool = True) -> str | None:
    """The category that some words name, if that is all that they do."""
    words = " ".join(words.replace("_", " ").split()).strip("\"'.!? ")
    if exact := [each for each in categories if column_key(each) == column_key(words)]:
        return exact[0]
    for category in categories:
        if re.fullmatch(category_pattern(category, loosely), words, re.IGNORECASE):
            return category
    if not loosely or not words:
        return None
    said = set(map(singular, plain_words(words)))
    holding = [each for each in categories if said <= set(map(singular, plain_words(each)))]
    if len(holding) == 1 and not said <= {"and", "or", "not", "humanitarian", "relevant"}:
        return holding[0]
    spellings = {w: each for each in categories for w in (spoken(each), *each.split("_")[:1])}
    near = get_close_matches(words.lower(), spellings, n=1, cutoff=0.85)
    negated = bool(near) and near[0].startswith("not") != words.lower().startswith("no")
    return spellings[near[0]] if near and len(near[0]) > 4 and not negated else None


def category_named(words: str, categories: Sequence[str]) -> str:
    if category := category_in(words, categories):
        return category
    known = "; ".join(map(spoken, categories))
    raise UserError(f'There is no category "{spoken(words)}". The categories are: {known}.')


def need_named(words: str, needs: Sequence[str]) -> str:
    if need := {column_key(each): each for each in needs}.get(column_key(words)):
        return need
    raise UserError(f'There is no need "{spoken(words)}". {suggest(words.strip(), needs)}')


def event_words(event: str) -> tuple[set[str], set[str]]:
    """The words of an event's name that are its own, and those for its kind of hazard."""
    found = plain_words(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[a-zA-Z])(?=\d)", " ", event))
    kinds = {word for word in found if singular(word) in HAZARDS}
    own = {word for word in found if len(word) > 2 and not word.isdigit()} - kinds - {"the", "and"}
    return own, {HAZARDS[singular(word)] for word in kinds}


def events_in(words: str, events: Sequence[str]) -> tuple[list[str], str]:
    """The events that some words name, and the place that they give besides or instead."""
    named = {event: event_words(event) for event in events}
    known = {word for own, _ in named.values() for word in own}
    said = [word for word in plain_words(words) if word not in _ARTICLES]
    said = [
        word
        if word in known or singular(word) in HAZARDS
        else nearest_spelling(word, {*known, *HAZARDS}) or word
        for word in said
    ]
    hazards = {HAZARDS[singular(word)] for word in said if singular(word) in HAZARDS}
    own = {word for word in said if singular(word) not in HAZARDS and not word.isdigit()}
    key = column_key("".join(word for word in said if word in own))
    fitting = [
        e for e, (its, _) in named.items() if own <= its or (len(key) > 4 and key in column_key(e))
    ]
    of_kind = [event for event in fitting if hazards & named[event][1]]
    found = of_kind or (fitting if own else [])
    dated = [event for event in found if any(word.isdigit() and word in event for word in said)]
    return dated or found, "" if found else words


def authors_named(words: str, authors: Sequence[str]) -> list[str]:
    """The authors that a handle, a slip for one or a part of one may mean."""
    name = re.sub("['\u2019]s?$", "", words.strip())
    keys = {column_key(author): author for author in reversed(authors)}
    if column_key(name) in keys:
        return [keys[column_key(name)]]
    said = set(plain_words(name))
    partly = [
        each for each in authors if said and said <= set(plain_words(re.sub(r"\d", " ", each)))
    ]
    begun = [
        author for key, author in keys.items() if len(name) > 3 and key.startswith(column_key(name))
    ]
    near = nearest_spelling(column_key(name), keys)
    return partly or begun or ([keys[near]] if near else [])


def event_named(words: str, events: Iterable[str]) -> str:
    known, key = [event for event in events if event], column_key(words)
    fitting = [event for event in known if column_key(event) == key] or [
        event for event in known if len(key) > 2 and key in column_key(event)
    ]
    if len(fitting) == 1:
        return fitting[0]
    choices = listed([spoken(event) for event in (fitting or known)[:20]], "or")
    problem = "Several events fit" if fitting else "There is no event"
    advice = f"Choose {choices}." if choices else "No post names an event."
    raise UserError(f'{problem} "{spoken(words)}". {advice}')
