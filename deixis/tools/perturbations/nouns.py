"""Finding the English noun phrases that an adjective can go in front of."""

import re
from dataclasses import dataclass
from itertools import groupby

from deixis.language.spelling import parts_of_speech
from deixis.language.tokens import tokenise
from deixis.tools.perturbations.text import ENTITY, UNBROKEN

NOUNS = ("NN", "NNS", "NNP", "NNPS")
COMMON = ("NN", "NNS")

# Nouns that name no object, whatever the picture shows.
_NOT_OBJECTS = """today tonight tomorrow yesterday morning afternoon evening night day week weekend
month year hour minute time moment thanks lot way thing everything something nothing anything
everyone someone anyone everybody somebody nobody rt via pm help news part side front top bottom
left right middle center centre foreground background image picture photo photograph pic post
text scene view kind type sort wake case fact order color colour size shape number variety one need
state midst reason use end beginning start rest total course future past"""
NOT_OBJECTS = frozenset(_NOT_OBJECTS.split())

# Before one of these, a colour reads as a race and a size as a remark on a body.
_PEOPLE = """people person man men woman women child children kid boy girl baby babies guy lady
ladies folk family families friend victim survivor evacuee refugee resident citizen neighbor
neighbour volunteer worker student teacher doctor nurse officer official police soldier troop
firefighter responder rescuer farmer owner player fan member leader president mayor governor
minister mother father mom dad parent son daughter brother sister wife husband couple individual
adult patient customer veteran employee staff personnel star singer actor artist reporter driver
crew team face skin body life lives"""
PEOPLE = frozenset(_PEOPLE.split())

# Adjectives that stay ahead of any other.
_COUNTING = "many several multiple few various numerous other same own first second last next such"
COUNTING = frozenset(_COUNTING.split())


@dataclass(frozen=True)
class Noun:
    """A run of nouns, such as "rescue boats"."""

    phrase: str
    """Its last one or two common nouns, in lower case."""
    start: int
    """Where an adjective would go."""
    before: str
    """The word ahead of `start`, in lower case."""
    named: bool
    """Whether it is part of a name, as in "Hurricane Maria"."""
    may_be_a_name: bool
    """Whether a word of it has a capital and is also known as a name, as "Baker" is."""
    described: bool
    """Whether it has an adjective or a name ahead of it already."""
    in_headline: bool
    """Whether most words of its text start with a capital."""

    @property
    def is_person(self) -> bool:
        return _among(self.phrase.split()[-1], PEOPLE)


def find_nouns(text: str) -> list[Noun]:
    tokens = tokenise(text, UNBROKEN)
    spelled = [token.text for token in tokens]
    long = [word for word in spelled if word.isalpha() and len(word) > 3]
    headline = sum(word[0].isupper() for word in long) > 0.75 * len(long)
    tags = _tags(spelled, headline)
    nouns = []
    for is_noun, group in groupby(range(len(tokens)), lambda at: tags[at] in NOUNS):
        run = list(group)
        if not is_noun:
            continue
        first = run[0]
        while first and tags[first - 1] == "JJ" and spelled[first - 1].lower() not in COUNTING:
            first -= 1
        start = tokens[first].start
        if start and not re.match(r"[\s(\"\u201c]", text[start - 1]):
            continue
        common = [spelled[at].lstrip("#").lower() for at in run if tags[at] in COMMON]
        in_names = [word.lower() for at in run for word in re.findall("[A-Z][a-z]+", spelled[at])]
        head = common[-2:] or [word for word in in_names if _usual_tag(word) in COMMON][-1:]
        if head and not _among(head[-1], NOT_OBJECTS):
            before = spelled[first - 1].lower() if first else ""
            doubt = any(
                parts_of_speech().get(word.title()) == "NNP" for word in {*head} & {*in_names}
            )
            ahead = tags[run[0] - 1] if run[0] else ""
            described = ahead in ("JJ", "JJR", "JJS", "VBN") or len(run) > (len(common[-2:]) or 2)
            nouns.append(
                Noun(" ".join(head), start, before, not common, doubt, described, headline)
            )
    return nouns


def is_attribute(word: str) -> bool:
    """Whether a word in lower case can stand before a noun, to say what the thing is like."""
    return _usual_tag(word.rpartition("-")[2]) in ("JJ", "VBN") and word not in COUNTING


def _tags(tokens: list[str], headline: bool) -> list[str]:
    """Each word's commonest part of speech, corrected where a noun is being used as a verb."""
    tags: list[str] = []
    for at, token in enumerate(tokens):
        previous = tags[-1] if tags else "X"
        tag = _usual_tag(token.lstrip("#").lower())
        if token.startswith("#") and len(token) > 1:
            # Hashtags in a row are labels, not a phrase.
            tag = "X" if at and previous == "X" else tag if tag in COMMON else "NNP"
            tag = "X" if at and tokens[at - 1].startswith("#") else tag
        elif ENTITY.fullmatch(token) or not token[0].isalpha() or token == "RT":
            tag = "X"
        elif re.search(r"['\u2019]s$", token):
            tag = "POS"
        elif tag == "X" and token.islower() and token.isascii() and token.isalpha():
            tag = "NN" if previous in ("DT", "JJ", "NNP", "PRP$") and len(token) > 3 else "X"
        elif token[0].isupper() and token.isascii():
            capital_anyway = headline or previous == "X" or token == "I"
            tag = tag if capital_anyway and tag != "X" else "PRP" if token == "I" else "NNP"
        if tag in COMMON and (previous in ("MD", "PRP") or (previous, tag) == ("TO", "NN")):
            tag = "VB"
        if tag in ("DT", "PRP$") and previous in COMMON and tags[-2:-1] != ["DT"]:
            tags[-1] = "VB"
        tags.append(tag)
    return tags


def _usual_tag(word: str) -> str:
    lexicon = parts_of_speech()
    if word not in lexicon and word.isalpha() and len(word) < 20:
        if word.endswith("s") and _usual_tag(word[:-1]) == "NN":
            return "NNS"
        # A compound that the lexicon lacks, such as "wildfire".
        halves = ((word[:cut], word[cut:]) for cut in range(3, len(word) - 3))
        if any(first in lexicon and lexicon.get(last) == "NN" for first, last in halves):
            return "NN"
    tag = lexicon.get(word, "X")
    # The lexicon knows some first names as rare plurals or abbreviations, such as "maria".
    odd = len(word) < 3 or (tag == "NNS" and word[-1] != "s" and word not in PEOPLE)
    return "X" if tag in NOUNS and odd else tag


def _among(word: str, nouns: frozenset[str]) -> bool:
    return word in nouns or word.removesuffix("s") in nouns
