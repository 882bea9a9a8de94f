"""Scoring options by their letters, with all of them in view."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from deixis.core.choice import Scores
from deixis.core.errors import UserError
from deixis.core.question import Question
from deixis.models.base import LETTERS, Prompt
from deixis.tools.scoring.options import OptionScorer, statement, with_examples

NO_CONTENT = "N/A"


class LetterScorer(OptionScorer):
    """List the options under letters, and take the probability of each letter as the reply."""

    debias: Literal["auto", "none", "cyclic", "prior"] = "auto"
    """How to cancel the model's liking for certain letters. `cyclic` averages over rotations of
    the options. `prior` divides by the letters' probabilities when every option reads "N/A".
    `auto` is `cyclic` on a local model, and `none` on one where each rotation is another call."""
    rotations: int = Field(default=6, ge=2, le=len(LETTERS))
    """The most rotations that `cyclic` tries, evenly spaced."""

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
        source = self.source(choice, "" if debias == "none" else debias)
        if count == 1:
            return Scores(np.ones(1), "only_option", source)

        turns = min(count, self.rotations) if debias == "cyclic" else 1
        shifts = [turn * count // turns for turn in range(turns)]
        listings = [options[shift:] + options[:shift] for shift in shifts]
        if debias == "prior":
            listings.append([NO_CONTENT] * count)
        scores = self.model.score_letters(
            [lettered_prompt(choice, shown) for shown in listings], count
        )
        in_given_order = [np.roll(scores[at].probabilities, by) for at, by in enumerate(shifts)]
        probabilities = np.mean(in_given_order, axis=0)
        if debias == "prior":
            probabilities = probabilities / scores[-1].probabilities.clip(1e-3)
        return Scores(probabilities / probabilities.sum(), scores[0].basis, source)


def lettered_prompt(question: Question, options: Sequence[str]) -> Prompt:
    """The question with `options` listed under letters, after its examples."""

    def solved(example: Question, answer: int) -> tuple[str, str]:
        return _listing(example, example.options), LETTERS[answer]

    return with_examples(question, _listing(question, options), solved, "Answer:")


def _listing(question: Question, options: Sequence[str]) -> str:
    # One line each, so that an option's text cannot pose as another option.
    lines = [f"{LETTERS[at]}. {' '.join(option.split())}" for at, option in enumerate(options)]
    return "\n".join([statement(question), "Choices:", *lines, "Answer with the letter."])
