"""Scoring options by their letters, with all of them in view."""

from collections.abc import Sequence
from dataclasses import replace
from string import Formatter
from typing import Any, Literal

import numpy as np
from pydantic import Field, field_validator

from deixis.core.choice import Scores
from deixis.core.errors import NoAnswer, UserError
from deixis.core.fingerprint import fingerprint
from deixis.core.question import Question
from deixis.models.base import LETTERS, Message, Prompt
from deixis.tools.scoring.labels import labels_for, rotations
from deixis.tools.scoring.options import OptionScorer, with_examples

NO_CONTENT = "N/A"
LISTING = "{context}\nQuestion: {question}\nHint: {hint}\nChoices:\n{options}\n"
TEMPLATE = LISTING + "Answer with the letter."


class LetterScorer(OptionScorer):
    """List the options under letters, and take the probability of each letter as the reply."""

    debias: Literal["auto", "none", "cyclic", "prior"] = "auto"
    """How to cancel the model's liking for certain letters. `cyclic` averages over rotations of
    the options. `prior` divides by the letters' probabilities when every option reads "N/A".
    `auto` is `cyclic` on a local model, and `none` on one where each rotation is another call."""
    rotations: int = Field(default=6, ge=2, le=len(LETTERS))
    """The most rotations that `cyclic` tries, evenly spaced."""
    template: str = TEMPLATE
    """The prompt, with `{question}` and `{options}`, and perhaps `{context}` and `{hint}`. A line
    whose fields are all empty is left out."""

    @field_validator("template")
    @classmethod
    def _has_its_fields(cls, template: str) -> str:
        needed = {"question", "options"}
        if not needed <= _fields(template) <= {*needed, "context", "hint"}:
            raise ValueError("it takes {question} and {options}, and may take {context} and {hint}")
        return template if "\n" in template else template.replace("\\n", "\n")

    def identity(self) -> dict[str, Any]:
        return {k: v for k, v in super().identity().items() if (k, v) != ("template", TEMPLATE)}

    def score(self, choice: Question) -> Scores:
        options, count = choice.options, len(choice.candidates)
        for listed in (choice, *(example.question for example in choice.examples)):
            if len(listed.candidates) > len(LETTERS):
                raise UserError(
                    f"There are {len(listed.candidates)} options but only {len(LETTERS)} letters: "
                    "give fewer, or use the method avg, which scores any number."
                )
        debias = self.debias
        if debias == "auto":
            debias = "cyclic" if "likelihood" in self.model.abilities else "none"
        own = self.template != type(self).model_fields["template"].default
        variant = [debias] * (debias != "none") + [fingerprint(self.template)[:8]] * own
        source = self.source(choice, " ".join(variant))
        if count == 1:
            return Scores(np.ones(1), "only_option", source)

        orders = rotations(options, self.rotations if debias == "cyclic" else 1)
        listings = [[options[at] for at in order] for order in orders]
        labels = [labels_for(shown) for shown in listings]
        if debias == "prior":
            listings, labels = [*listings, [NO_CONTENT] * count], labels * 2
        columns = [[LETTERS.index(label) for label in own] for own in labels]
        prompts = [self.prompt(choice, *shown) for shown in zip(listings, labels, strict=True)]
        scores = self.model.score_letters(self.prepared(prompts), max(columns[0]) + 1)
        read = [each.probabilities[own] for each, own in zip(scores, columns, strict=True)]
        if not all(each.any() for each in read):
            raise NoAnswer("unparsable", "The model gave a letter that no option has.")
        read = [each / each.sum() for each in read]
        probabilities = np.mean([read[at][np.argsort(by)] for at, by in enumerate(orders)], axis=0)
        if debias == "prior":
            probabilities = probabilities / read[-1].clip(1e-3)
        return Scores(probabilities / probabilities.sum(), scores[0].basis, source)

    def prompt(self, question: Question, options: Sequence[str], labels: Sequence[str]) -> Prompt:
        """The question with `options` listed under `labels`, after its examples."""

        def solved(example: Question, answer: int) -> tuple[str, str]:
            own = labels_for(example.options)
            return self._listing(example, example.options, own), own[answer]

        return with_examples(question, self._listing(question, options, labels), solved, "Answer:")

    def prepared(self, prompts: list[Prompt]) -> list[Prompt]:
        """The prompts whose replies are scored."""
        return prompts

    def _listing(self, question: Question, options: Sequence[str], labels: Sequence[str]) -> str:
        # One line each, so that an option's text cannot pose as another option.
        lines = (f"{a}. {' '.join(b.split())}" for a, b in zip(labels, options, strict=True))
        given = {"context": question.context, "question": question.text, "hint": question.hint}
        given["options"] = "\n".join(lines)
        return "\n".join(
            line.format_map(given)
            for line in self.template.split("\n")
            if not _fields(line) or any(map(given.get, _fields(line)))
        )


class ReasoningScorer(LetterScorer):
    """Let the model reason first, then ask for its letter. Only that second reply is scored."""

    debias: Literal["auto", "none", "cyclic", "prior"] = "none"
    """As for `mcp`. Each rotation is reasoned about anew."""
    template: str = LISTING + "Think it through step by step before you answer."
    """As for `mcp`."""
    max_tokens: int = Field(default=256, ge=8, le=100_000)
    """How long the reasoning may be."""

    def prepared(self, prompts: list[Prompt]) -> list[Prompt]:
        lead = "Let's think step by step."
        thoughts = self.model.generate([replace(p, lead=lead) for p in prompts], self.max_tokens)
        asked = []
        for prompt, thought in zip(prompts, thoughts, strict=True):
            if thought.failure:
                raise NoAnswer(thought.failure, thought.text)
            turns = (
                Message("assistant", f"{lead} {thought.text}"),
                Message("user", "So which option is right? Answer with the letter."),
            )
            asked.append(replace(prompt, messages=prompt.messages + turns))
        return asked


def _fields(template: str) -> set[str]:
    return {
        name + (form or "") for _, name, form, _ in Formatter().parse(template) if name is not None
    }
