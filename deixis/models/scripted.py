"""A model for tests, which loads nothing."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from pydantic import PositiveFloat

from deixis.core.choice import Scores
from deixis.core.errors import Failure, NoAnswer
from deixis.models.base import LETTERS, Ability, Model, Prompt, Reply


class ScriptedModel(Model):
    """Say and prefer what it is told to, for tests of code that uses deixis."""

    prefers: dict[str, PositiveFloat] = {}
    """A weight for each option's text, whatever its letter. Other options weigh 1."""
    replies: list[str] = ["OK."]
    """What `generate` says, in turn. The last one repeats."""
    fails: Failure | None = None
    """Give this status in place of any answer."""

    @cached_property
    def prompts(self) -> list[Prompt]:
        """Every prompt that it has been sent, in order."""
        return []

    @cached_property
    def _unsaid(self) -> list[str]:
        return list(self.replies) or [""]

    @property
    def abilities(self) -> frozenset[Ability]:
        return frozenset({"token_probabilities", "likelihood", "several_pictures"})

    def generate(
        self,
        prompts: Sequence[Prompt],
        max_tokens: int = 64,
        temperature: float = 0.0,
        seed: int = 0,
    ) -> list[Reply]:
        self.prompts.extend(prompts)
        unsaid = self._unsaid
        return [Reply(unsaid.pop(0) if unsaid[1:] else unsaid[0], self.fails) for _ in prompts]

    def score_letters(self, prompts: Sequence[Prompt], count: int) -> list[Scores]:
        self._receive(prompts)
        scores = []
        for prompt in prompts:
            asked = "\n".join(each.text for each in prompt.messages if each.role == "user")
            listed = dict(re.findall(r"^([A-Z])\. (.*)$", asked, re.MULTILINE))
            weights = np.array(
                [self.prefers.get(listed.get(at, ""), 1.0) for at in LETTERS[:count]]
            )
            scores.append(Scores(weights / weights.sum(), "token_probabilities"))
        return scores

    def likelihood(self, pairs: Sequence[tuple[Prompt, str]]) -> list[NDArray[np.float64]]:
        self._receive([prompt for prompt, _ in pairs])
        total = sum(self.prefers.values()) + 1
        return [np.log([self.prefers.get(text, 1.0) / total]) for _, text in pairs]

    def _receive(self, prompts: Sequence[Prompt]) -> None:
        self.prompts.extend(prompts)
        if self.fails:
            raise NoAnswer(self.fails, f'The scripted model was told to give "{self.fails}".')
