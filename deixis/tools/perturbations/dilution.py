"""Two more sentences, which go on in the post's voice about its picture."""

import re
from collections.abc import Hashable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Literal

import yaml
from pydantic import Field

from deixis.core.plugin import part
from deixis.models.base import Message, Prompt, Reply
from deixis.tools.perturbations.base import Constraint, Edit, Original, said
from deixis.tools.perturbations.constraints import NoEcho, NoRefusal, WholeSentences
from deixis.tools.perturbations.text import ENTITY, prose, sentences
from deixis.tools.perturbations.writing import Written

TASK = (
    "You write the next two short sentences of a social media post, as its author. First point "
    "out something in the picture, then react in a few words. Never repeat what the post says."
)
DESCRIBE = (
    'This picture was posted with the words "{}". What does it show?',
    "What is in this picture?",
)
LEAD = "The picture shows"
"""Asked for detail, a small model invents it. After these words it names the subject."""
EXAMPLES = yaml.safe_load(Path(__file__).with_name("continuations.yaml").read_bytes())
NO_ECHO = NoEcho(instruction=" ".join([TASK, *(example["more"] for example in EXAMPLES)]))
SEEN = "descriptions"
"""The note that holds what the picture shows."""
READ = 600
"""How many characters of the text the writer is shown."""


class Dilution(Written):
    """Add two sentences in the author's voice, about the picture and the text."""

    position: Literal["end", "front"] = "end"
    temperature: float = Field(default=0.3, ge=0, le=2)
    """Of the first attempt. Each further one adds 0.15."""
    max_tokens: int = Field(default=48, ge=8, le=100_000)
    fits_picture: Constraint | None = part(Constraint, "fits_picture")
    fits_text: Constraint | None = part(Constraint, "fits_text")

    def prepare(self, originals: Sequence[Original], attempt: int) -> None:
        new = {id(o): o for o in originals if self._note(o, attempt) not in o.notes}.values()
        if self.pen is not self.generator:
            self._describe([each for each in new if each.pictures and SEEN not in each.notes])
        heat = self.temperature + 0.15 * attempt
        for seed, group in groupby(sorted(new, key=lambda o: o.seed), lambda o: o.seed):
            batch = list(group)
            prompts = [_prompt(original, attempt) for original in batch]
            replies = self.pen.generate(prompts, self.max_tokens, heat, seed * 100 + attempt)
            for original, reply in zip(batch, replies, strict=True):
                original.notes[self._note(original, attempt)] = reply

    def propose(self, original: Original, attempt: int) -> Edit:
        self.prepare([original], attempt)
        reply: Reply = original.notes[self._note(original, attempt)]
        added, text = " ".join(sentences(said(reply))[:2]), original.text.rstrip()
        if self.position == "front":
            return Edit(original, f"{added} {text}")
        # A full stop would become part of a link, and looks odd after a hashtag.
        ends_in_entity = any(found.end() == len(text) for found in ENTITY.finditer(text))
        gap = "\n" if ends_in_entity else ". " if re.search(r"\w$", text) else " "
        return Edit(original, text + gap + added)

    def checks(self) -> list[Constraint]:
        fits = [fit for fit in (self.fits_text, self.fits_picture) if fit]
        return [NO_ECHO, WholeSentences(), *fits, *self.constraints]

    def _describe(self, originals: Sequence[Original]) -> None:
        prompts = [
            Prompt.of(asked.format(prose(each.text)[:READ]), each.pictures[:1], LEAD)
            for each in originals
            for asked in DESCRIBE
        ]
        replies = iter(self.generator.generate(prompts, 32))
        for original in originals:
            own = [next(replies) for _ in DESCRIBE]
            told = (text for each in own if not each.failure for text in sentences(each.text)[:1])
            seen = [text[0].upper() + text[1:] for text in told]
            rules = [NoRefusal(), *filter(None, [self.fits_picture])]
            edits = {text: Edit(original, f"{original.text} {text}") for text in seen}
            true = [text for text in edits if not any(rule.problem(edits[text]) for rule in rules)]
            original.notes[SEEN] = true or seen or ["None."]

    def _note(self, original: Original, attempt: int) -> Hashable:
        models = id(self.generator), id(self.writer)
        return "dilution", original.text, models, self.temperature, attempt


def _prompt(original: Original, attempt: int) -> Prompt:
    turns = [Message("system", TASK)]
    for example in EXAMPLES:
        turns.append(Message("user", f"Post: {example['post']}\nPicture: {example['picture']}"))
        turns.append(Message("assistant", example["more"]))
    seen = original.notes.get(SEEN)
    shown = () if seen else original.pictures[:1]
    picture = seen[attempt % len(seen)] if seen else "Attached." if shown else "None."
    asked = f"Post: {prose(original.text)[:READ]}\nPicture: {picture}"
    return Prompt((*turns, Message("user", asked, shown)))
