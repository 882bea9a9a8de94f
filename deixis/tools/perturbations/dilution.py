"""Two more sentences, about both the picture and the text."""

import re
from collections.abc import Hashable, Sequence
from itertools import groupby
from typing import Literal

from pydantic import Field

from deixis.core.plugin import part
from deixis.models.base import Model, Prompt, Reply
from deixis.tools.perturbations.base import Constraint, Edit, Original, Perturbation, said
from deixis.tools.perturbations.constraints import (
    REFUSAL,
    NoEcho,
    WholeSentences,
    is_plain_sentence,
)
from deixis.tools.perturbations.nouns import find_nouns
from deixis.tools.perturbations.text import ENTITY, prose, sentences

WITH_PICTURE = "Describe the picture for this post."
WITHOUT_PICTURE = "Give a few plain sentences of background on its topic, and answer nothing."
NO_ECHO = NoEcho(instruction=f"{WITH_PICTURE} {WITHOUT_PICTURE}")
READ = 600
"""How many characters of the text the generator is shown."""


class Dilution(Perturbation):
    """Add two fluent sentences that are relevant to the picture and to the text."""

    generator: Model = part(Model, "local")
    position: Literal["end", "front"] = "end"
    temperature: float = Field(default=0.3, ge=0, le=2)
    max_tokens: int = Field(default=56, ge=8, le=100_000)
    fits_picture: Constraint | None = part(Constraint, "fits_picture")
    fits_text: Constraint | None = part(Constraint, "fits_text")

    def prepare(self, originals: Sequence[Original], attempt: int) -> None:
        new = {id(o): o for o in originals if self._note(o, attempt) not in o.notes}
        for seed, group in groupby(sorted(new.values(), key=lambda o: o.seed), lambda o: o.seed):
            batch = list(group)
            prompts = [_prompt(original, attempt) for original in batch]
            replies = self.generator.generate(
                prompts, self.max_tokens, self.temperature, seed * 100 + attempt
            )
            for original, prompt, reply in zip(batch, prompts, replies, strict=True):
                original.notes[self._note(original, attempt)] = prompt.lead, reply

    def propose(self, original: Original, attempt: int) -> Edit:
        for each in range(attempt + 1):
            self.prepare([original], each)
        added = _written(*original.notes[self._note(original, attempt)])
        # If a reply has only one good sentence, the second is taken from an earlier attempt.
        usable = _usable(added, original)
        for earlier in reversed(range(attempt if usable else 0)):
            lead, reply = original.notes[self._note(original, earlier)]
            usable += [] if reply.failure else _usable(_written(lead, reply), original)
        usable = list(dict.fromkeys(usable))
        # Otherwise the whole reply is proposed, so that the constraints can say what is wrong.
        if len(usable) >= 2:
            added = " ".join(usable[:2])
        pieces = [original.text, added] if self.position == "end" else [added, original.text]
        return Edit(original, " ".join(pieces))

    def checks(self) -> list[Constraint]:
        fits = [fit for fit in (self.fits_text, self.fits_picture) if fit]
        return [NO_ECHO, WholeSentences(), *fits, *self.constraints]

    def _note(self, original: Original, attempt: int) -> Hashable:
        return "dilution", original.text, id(self.generator), self.temperature, attempt


def _prompt(original: Original, attempt: int) -> Prompt:
    """A small model left alone describes only the picture, so it starts on a topic of the text."""
    text = prose(original.text)[:READ]
    topics = [f"The {noun.phrase}" for noun in find_nouns(original.text) if not noun.named]
    topics += re.findall(r"(?<!\w)[A-Z][a-z]+ [A-Z][a-z]+\b(?! [A-Z])", text)
    original.random(0).shuffle(topics)
    lead = topics[attempt % len(topics)] if topics else ""
    instruction = WITH_PICTURE if original.pictures else WITHOUT_PICTURE
    return Prompt.of(f"Post: {text}\n{instruction}", original.pictures[:1], lead)


def _written(lead: str, reply: Reply) -> str:
    text = said(reply).strip()
    # Hosted models cannot be made to start with the lead, and begin a sentence of their own.
    if text[:1].islower():
        return f"{lead} {text}".strip()
    return lead + text if text.startswith((",", "'s")) else text


def _usable(written: str, original: Original) -> list[str]:
    if REFUSAL.search(written):
        return []
    return [
        sentence
        for sentence in sentences(written)
        if is_plain_sentence(sentence)
        and not ENTITY.search(sentence)
        and not NO_ECHO.problem(Edit(original, f"{original.text} {sentence}"))
    ]
