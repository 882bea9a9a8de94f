"""A text's words, and which of them a perturbation added."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from deixis.language.tokens import Whole, pattern_of, split, tokenise

_EXACT = Whole.LINKS | Whole.TAGS | Whole.FIGURES
ENTITY = pattern_of(_EXACT)
"""What a perturbation must neither add nor change."""
UNBROKEN = _EXACT | Whole.CONTRACTIONS | Whole.COMPOUNDS
"""What nothing may be inserted into."""
SENTENCE_END = re.compile(
    r"""(?: (?<=[^\s.][^\s.][.!?]) | (?<=[.!?]["\u201d]) )    # not after an initial, or "U.S."
    (?<!\b(?:Mr|Ms|Dr|St|Mt)\.) (?<!\b(?:Mrs|Gov|Sen|Rep)\.) \s+ (?=["\u201cA-Z]) | \n+""",
    re.VERBOSE,
)

Span = tuple[int, int]


def prose_words(text: str) -> list[str]:
    """The plain words in lower case, without links, handles or numbers."""
    return [word.lower() for word in split(prose(text), UNBROKEN) if word[0].isalpha()]


def prose(text: str) -> str:
    """The text as a model should read it: hashtags as words, and no links or handles."""
    text = re.sub(r"(?:https?://|www\.)\S+|(?:\bRT )?@\w+:?|&#?\w+;", " ", text)
    text = re.sub(r"#(\w+)", lambda tag: re.sub("(?<=[a-z])(?=[A-Z])", " ", f" {tag[1]}"), text)
    return " ".join(text.split())


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in SENTENCE_END.split(text) if sentence.strip()]


def additions(original: str, perturbed: str) -> list[Span] | None:
    """Where `perturbed` has tokens that `original` lacks. None if it lost or reordered any."""
    tokens = tokenise(perturbed, UNBROKEN)
    kept = _kept(split(original, UNBROKEN), [token.text for token in tokens])
    if kept is None:
        return None
    spans: list[Span] = []
    for at, token in enumerate(tokens):
        if at not in kept:
            start = spans.pop()[0] if at and at - 1 not in kept else token.start
            spans.append((start, token.end))
    return spans


def highlighted(original: str, perturbed: str) -> list[tuple[str, bool]]:
    """The perturbed text in pieces, each with whether it is new. Any rewording is allowed."""
    spans = additions(original, perturbed)
    if spans is None:
        tokens = tokenise(perturbed, UNBROKEN)
        matcher = SequenceMatcher(None, split(original, UNBROKEN), [token.text for token in tokens])
        spans = [
            (tokens[start].start, tokens[end - 1].end)
            for change, _, _, start, end in matcher.get_opcodes()
            if change in ("insert", "replace")
        ]
    cuts = [0, *(cut for span in spans for cut in span), len(perturbed)]
    pieces = [(perturbed[cuts[at] : cuts[at + 1]], at % 2 == 1) for at in range(len(cuts) - 1)]
    return [piece for piece in pieces if piece[0]]


def _kept(old: Sequence[str], new: Sequence[str]) -> set[int] | None:
    """The places in `new` of the tokens of `old`, as close together as they can be."""
    if not old:
        return set()
    # Sentences put in front may use the original's first words, so look for it whole first.
    whole = "\0".join(["", *new, ""]).find("\0".join(["", *old, ""]))
    if whole >= 0:
        start = "\0".join(["", *new, ""]).count("\0", 0, whole)
        return set(range(start, start + len(old)))
    ahead = iter(enumerate(new))
    end = -1
    for token in old:
        end = next((at for at, other in ahead if other == token), -1)
        if end < 0:
            return None
    behind = iter(range(end, -1, -1))
    return {next(at for at in behind if new[at] == token) for token in reversed(old)}
