"""Scoring each option by the likelihood of text, with the other options out of view."""

from abc import abstractmethod
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator
from scipy.special import softmax

from deixis.core import registry
from deixis.core.choice import Scores
from deixis.core.errors import UserError
from deixis.core.question import MARKER, Question
from deixis.models.base import Prompt
from deixis.tools.scoring.letters import LetterScorer
from deixis.tools.scoring.options import OptionScorer, statement, with_examples

LogScores = NDArray[np.float64]


class LikelihoodScorer(OptionScorer):
    @model_validator(mode="after")
    def _model_scores_text(self) -> Self:
        self.model.need("likelihood", registry.name_of(type(self)))
        return self

    @abstractmethod
    def log_scores(self, question: Question) -> LogScores: ...

    def score(self, choice: Question) -> Scores:
        if choice.placed and any(map(MARKER.search, choice.options)):
            raise UserError("A picture has no likelihood as an option: use the method mcp.")
        return Scores(softmax(self.log_scores(choice)), "likelihood", self.source(choice))

    def for_reprediction(self) -> LetterScorer:
        # An option's likelihood is the same whichever others are out; its letter's is not.
        return LetterScorer(model=self.model, debias="none")

    def option_tokens(self, question: Question) -> list[LogScores]:
        """The log-probability of each token of each option, as the answer."""

        def solved(example: Question, answer: int) -> tuple[str, str]:
            return statement(example), example.options[answer]

        prompt = with_examples(question, statement(question), solved, "The answer is:")
        return self.model.likelihood([(prompt, option) for option in question.options])


class Likelihood(LikelihoodScorer):
    """log P(option | question, picture)."""

    def log_scores(self, question: Question) -> LogScores:
        return np.array([tokens.sum() for tokens in self.option_tokens(question)])


class AverageLikelihood(LikelihoodScorer):
    """log P(option | question, picture), per token of the option."""

    def log_scores(self, question: Question) -> LogScores:
        return np.array([tokens.mean() for tokens in self.option_tokens(question)])


class CalibratedLikelihood(Likelihood):
    """log P(option | question, picture), minus the same given only "the answer is:"."""

    def log_scores(self, question: Question) -> LogScores:
        bare = Prompt.of("", lead="the answer is:")
        alone = self.model.likelihood([(bare, option) for option in question.options])
        return super().log_scores(question) - np.array([tokens.sum() for tokens in alone])


class ChannelLikelihood(LikelihoodScorer):
    """log P(question | option, picture)."""

    def log_scores(self, question: Question) -> LogScores:
        def request(asked: Question, at: int) -> str:
            lines = [asked.context, asked.hint, f"The answer is: {asked.options[at]}"]
            return "\n".join(filter(None, [*lines, "What was the question?"]))

        def solved(example: Question, answer: int) -> tuple[str, str]:
            return request(example, answer), example.text

        pairs = [
            (with_examples(question, request(question, at), solved, "Question:"), question.text)
            for at in range(len(question.candidates))
        ]
        return np.array([tokens.sum() for tokens in self.model.likelihood(pairs)])
