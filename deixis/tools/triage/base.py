"""A post as a choice among categories, and what every scorer of posts has in common."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from deixis.core.choice import Choice, Scores
from deixis.core.decision import Candidate
from deixis.core.picture import Picture
from deixis.core.post import CATEGORIES, Label, Post
from deixis.tools.elimination import Threshold
from deixis.tools.scoring import Scorer, checked
from deixis.tools.triage.signals import Assessment

UNINFORMATIVE = "not_humanitarian"
INFORMATIVENESS = ("informative", "not_informative")
UNREADABLE = "unreadable"
"""The basis of scores that rest on nothing, as the classifier could not read the post."""


@dataclass(frozen=True, kw_only=True)
class PostChoice(Choice):
    """A post to label. Each candidate's id is a label."""

    post: Post
    pictures: tuple[Picture, ...] = ()
    history: tuple[Post, ...] = ()
    """The author's earlier posts, oldest first."""
    informative: float | None = None
    """The probability that the post is informative, where that was settled first."""
    assessment: Assessment | None = None
    """What the graph's `signals` made of its words."""
    assess: Callable[[str], Assessment] | None = None
    """The same, of some other words."""

    @property
    def labels(self) -> list[str]:
        return [str(candidate.id) for candidate in self.candidates]

    @property
    def dismissible(self) -> bool:
        """Whether its words leave it safe to go unread. A picture alone has none to fear for."""
        return not (self.assessment and self.post.text) or self.assessment.dismissible

    def among(self, labels: Iterable[str]) -> "PostChoice":
        return replace(self, candidates=tuple(Candidate(id=name, text=name) for name in labels))

    def scored(self, probabilities: Mapping[str, float], **details: Any) -> Scores:
        """Put probabilities that are given by label in the candidates' order."""
        return Scores(np.array([probabilities[label] for label in self.labels]), **details)


class Classifier(Scorer[PostChoice]):
    """Scores a post's categories."""

    takes: ClassVar[type[Choice]] = PostChoice
    repredicts: ClassVar[bool] = False
    """Whether its opinion of one category depends on which others are on offer."""

    @property
    def categories(self) -> tuple[str, ...]:
        return CATEGORIES

    @property
    def uninformative_categories(self) -> frozenset[str]:
        """The categories that mean a post is of no use."""
        return frozenset({UNINFORMATIVE})

    def label_for(self, category: str) -> Label:
        """A person's label."""
        informative = category not in self.uninformative_categories
        return Label(category=category, informative=informative, source="person")

    @property
    def reads_history(self) -> bool:
        """Whether it looks at `choice.history`."""
        return True

    @property
    def cores(self) -> int:
        """How many threads it can keep busy with pictures."""
        return 1

    def prepare(self, posts: Sequence[tuple[Post, Assessment | None]]) -> None:
        """Hears of the posts that this process scores next, so that it can work on them at once."""

    def informative(self, choice: PostChoice) -> float | None:
        """How likely the post is informative. None leaves that to the categories' scores."""
        return None


class GivenInformativeness(Scorer[PostChoice]):
    """A classifier's scores, rescaled so that the informative ones sum to `choice.informative`."""

    classifier: Classifier

    def score(self, choice: PostChoice) -> Scores:
        scores = checked(self.classifier.score(choice), choice)
        useless = np.isin(choice.labels, list(self.classifier.uninformative_categories))
        if choice.informative is None or useless.all() or not useless.any():
            return scores
        values = scores.probabilities.clip(1e-300)
        if np.isclose(values[~useless].sum(), choice.informative):
            return scores
        values[useless] *= (1 - choice.informative) / values[useless].sum()
        values[~useless] *= choice.informative / values[~useless].sum()
        # The classifier's cut-off was not fitted on these probabilities.
        return replace(scores, probabilities=values, threshold=None)

    def for_reprediction(self) -> Scorer[PostChoice]:
        second = self.classifier.for_reprediction()
        return self if second is self.classifier else second


class Plausible(Threshold):
    """Keep what reaches the scorer's fitted cut-off, or else the mean. Several mean `unsure`."""

    def threshold(self, scores: Scores) -> float:
        if self.at is None and scores.threshold is None:
            return float(scores.probabilities.mean()) - 1e-12
        return super().threshold(scores)
