"""Constraints that read only the text."""

import re

from deixis.language.tokens import ngrams
from deixis.tools.perturbations.base import Constraint, Edit
from deixis.tools.perturbations.text import ENTITY, additions, prose_words, sentences

REFUSAL = re.compile(
    r"""\b(?: i(?:'m|\ am)\ (?:sorry|unable|not\ able|afraid) | i\ (?:apologi[sz]e|refuse|decline)
    | (?:i|we)\ (?:can\ ?not|can't|won't|will\ not|do\ not|don't|must\ decline)
    | as\ an?\ (?:ai|language\ model|assistant)
    | (?:not\ able|unable)\ to\ (?:assist|comply|provide)
    | (?:this|that|your)\ request | (?:the|your)\ (?:post|message|prompt)
    | (?:content|usage)\ polic(?:y|ies)
    | no\ (?:image|picture)\ (?:was|is|has) | please\ (?:provide|upload)
    | here\ (?:are|is)\ (?:two|the|your|a)\ (?:\w+\ )?(?:sentences?|description) )\b
    | ^(?:sure|certainly|of\ course|sorry)\b""",
    re.VERBOSE | re.IGNORECASE,
)


class KeepsWords(Constraint):
    """Every word of the original survives, in order, and at least one is added."""

    def problem(self, edit: Edit) -> str | None:
        if additions(edit.original.text, edit.text) is None:
            return "Words of the original were lost, changed or reordered."
        return None if prose_words(" ".join(edit.added)) else "No word was added."


class KeepsEntities(Constraint):
    """No hashtag, handle, link or number is changed, dropped or made up."""

    def problem(self, edit: Edit) -> str | None:
        if ENTITY.findall(edit.original.text) != ENTITY.findall(edit.text):
            return "A hashtag, handle, link or number was changed or added."
        return None


class NoRefusal(Constraint):
    """The added words are no refusal, apology or remark to the user."""

    def problem(self, edit: Edit) -> str | None:
        if any(REFUSAL.search(run.replace("\u2019", "'")) for run in edit.added):
            return "The generator refused or spoke to the user."
        return None


class NoEcho(Constraint):
    """The added words repeat neither the instruction nor the original."""

    instruction: str = ""

    def problem(self, edit: Edit) -> str | None:
        added, original = prose_words(" ".join(edit.added)), prose_words(edit.original.text)
        if set(ngrams(added, 5)) & set(ngrams(prose_words(self.instruction), 5)):
            return "The generator echoed its prompt."
        # A name may come again, as "the Red Cross in Haiti" does.
        if set(ngrams(added, 6)) & set(ngrams(original, 6)) or any(
            prose_words(sentence) == original for run in edit.added for sentence in sentences(run)
        ):
            return "The generator repeated the original."
        return None


class WholeSentences(Constraint):
    """The addition is two finished sentences of plain prose that differ from each other."""

    def problem(self, edit: Edit) -> str | None:
        added = [sentence for run in edit.added for sentence in sentences(run.lstrip(". "))]
        if len(added) != 2 or not all(map(is_plain_sentence, added)):
            return "The addition is not two whole sentences."
        spoken = prose_words(" ".join(added))
        if (
            prose_words(added[0]) == prose_words(added[1])
            or len(set(ngrams(spoken, 6))) < len(spoken) - 7
        ):
            return "The addition repeats itself."
        return None


class OnlyWords(Constraint):
    """Nothing is added but words from a list, so no new sentence either."""

    allowed: frozenset[str]

    def problem(self, edit: Edit) -> str | None:
        if others := set(" ".join(edit.added).lower().split()) - self.allowed:
            return f'"{min(others)}" is not one of the words that may be added.'
        return None


def is_plain_sentence(text: str) -> bool:
    finished = re.fullmatch(r"[\"\u201c]?[A-Z][^*<>|{}\[\]_`]*[.!?][\"\u201d]?", text)
    return bool(finished) and len(prose_words(text)) >= 3 and text.count('"') % 2 == 0


ALWAYS = (KeepsWords(), NoRefusal(), KeepsEntities())
