"""Putting a phrase in a scene's own words: through typing slips, and from other languages."""

from collections.abc import Callable

from deixis.language import lexicon
from deixis.language.closed_forms import glossary, looked_up
from deixis.language.phrases.lexemes import lexemes
from deixis.language.phrases.nominals import DESCRIBING, GRAMMAR
from deixis.language.spelling import is_english, nearest_spelling
from deixis.language.tokens import Whole, folded, words
from deixis.language.vocabulary import Vocabulary

_GLOSSARY = glossary("phrases")
_CLOSED = frozenset(
    {*GRAMMAR, *DESCRIBING, *lexicon.ONES, *lexicon.FUNCTION_WORDS, *lexicon.CARDINALS}
)
_OPENERS = lexicon.DEFINITE | lexicon.INDEFINITE | {"the one", "anything"}
_BREAKS = ("next to", "with", "and")
Namer = Callable[[str], str | None]
"""From some words, the scene's name for the same thing."""


def in_known_words(phrase: str, vocabulary: Vocabulary, name: Namer) -> str:
    said = words(folded(phrase), Whole.DECIMALS)
    tokens = lexemes(phrase, vocabulary.names)
    named = {word for each in tokens if each.is_name for word in each.word.split()}
    unknown = [word for word in said if not (word in named or _is_known(word, vocabulary))]
    # "As" and "do" are English words too, but start no English phrase.
    if not _GLOSSARY.keys().isdisjoint(unknown) or (unknown and said[0] in ("as", "do")):
        return _translated(phrase, vocabulary, name)
    for token in reversed(tokens):
        if not (token.is_name or _is_known(token.word, vocabulary) or is_english(token.word)):
            meant = _respelled(token.word, vocabulary) or name(phrase[token.start : token.end])
            phrase = phrase[: token.start] + (meant or token.word) + phrase[token.end :]
    return phrase


def glossed(phrase: str) -> str:
    """A phrase with its articles, ordinals and the like in English."""
    said = words(folded(phrase), Whole.DECIMALS | Whole.COMPOUNDS | Whole.TAGS)
    if all(word not in _GLOSSARY or word in _CLOSED or word == "post" for word in said):
        return phrase
    return " ".join(word for word, _ in looked_up(said, _GLOSSARY) if word)


def _is_known(word: str, vocabulary: Vocabulary) -> bool:
    return word in _CLOSED or not word.isalpha() or vocabulary.knows(word)


def _respelled(word: str, vocabulary: Vocabulary) -> str | None:
    return nearest_spelling(word, vocabulary.typeable) or nearest_spelling(word, DESCRIBING)


def _translated(phrase: str, vocabulary: Vocabulary, name: Namer) -> str:
    """Word by word, and then in the English order: "the red jacket", not "the jacket red"."""
    spelled = {folded(word): word for word in words(phrase, Whole.DECIMALS)}
    said = words(folded(phrase), Whole.DECIMALS)
    table = {k: v for k, v in _GLOSSARY.items() if k in said[:1] or not vocabulary.knows(k)}
    glosses = list(looked_up(said, table))
    cut = next((at for at, (word, _) in enumerate(glosses) if word in _BREAKS), len(glosses))
    article = said[:1] if glosses[0][0] in _OPENERS else []

    def named_by(run: list[str]) -> str | None:
        # An article tells the language, but "du" or "do" may also blur the noun.
        text = " ".join(spelled.get(word, word) for word in run)
        return name(" ".join([*article, text])) or (name(text) if article else None)

    def english(part: list[tuple[str, bool]]) -> list[str]:
        unknown = [word for word, found in part if not (found or _is_known(word, vocabulary))]
        kept = [word for word, _ in part if word and word not in unknown]
        if unknown and (own := [word for word in kept if vocabulary.is_quality(word)]):
            whole = named_by([word for word, found in part if not found])
            if whole and set(own) <= set(whole.split()):  # "Roda de hamster".
                return [*(word for word in kept if word not in own), whole]
        # A name may be several words, as "cama para perro" is, and a material a word of its own.
        runs = [unknown] + [[word] for word in unknown[1:]] * (len(unknown) > 1)
        named = [named_by(run) for run in runs if run]
        names = [
            each for at, each in enumerate(named) if each and (not at or each in lexicon.MATERIALS)
        ]
        if named and not named[0]:
            names += [_respelled(word, vocabulary) or word for word in unknown]
        elif len(unknown) > 1 and named[0] in lexicon.MATERIALS:
            names.append(named_by(unknown[:1]) or unknown[0])
        return [*kept, *dict.fromkeys(names)]

    head, rest = english(glosses[:cut]), english(glosses[cut:])
    if head[1:]:  # These are pronouns only when they stand alone.
        head = [word for word in head if word not in ("it", "in")]
    opener = ["the" if word == "the one" else word for word in head if word in _OPENERS][:1]
    content = [word for word in head if word not in _OPENERS]
    if not content and opener in ([], ["the"]) and not rest:
        return "it"
    content.sort(key=lambda word: (word not in _CLOSED, not vocabulary.is_quality(word)))
    headless = opener and all(word in _CLOSED or vocabulary.is_quality(word) for word in content)
    return " ".join([*opener, *content, *["one"] * bool(headless and (content or rest)), *rest])
