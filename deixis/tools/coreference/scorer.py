"""The trained coreference scorer as a plugin."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from deixis.core.choice import Choice, Scores
from deixis.core.errors import SetupError, UserError
from deixis.core.files import HEADS
from deixis.core.reference import SceneReference
from deixis.tools.coreference.situation import Input, Method, Situation
from deixis.tools.scoring import Scorer

if TYPE_CHECKING:
    from deixis.tools.coreference.head import CoreferenceHead

MAX_OBJECTS = 1000
_TIE = 0.6
"""An object this probable, against the likeliest one, can't be told from it."""


class CoreferenceScorer(Scorer[SceneReference]):
    """Which objects an utterance means, by trees and a transformer trained on SIMMC 2 dialogues."""

    takes: ClassVar[type[Choice]] = SceneReference

    method: Method | None = None
    """`catalogue` reads the objects' descriptions. `challenge` knows only the looks that it
    learned. By default, that of `head`, or else `catalogue`."""
    head: Path | None = None
    """What `deixis train coreference` saved. By default, the head that ships for the method."""
    predictor: Literal["best", "ranker", "transformer", "blend"] = "best"
    """`best` is the one that did best on held-out turns."""
    without: list[Input] = []
    """Inputs to switch off, besides those that the head was trained without."""
    keep: Literal["plausible", "likeliest"] = "plausible"
    """Which threshold to hand on: one that keeps all that could be meant, so that an assistant can
    ask, or the one with the best F1."""

    @property
    def folder(self) -> Path:
        if self.head:
            return self.head
        if self.method == "challenge":
            name = "challenge-no-prefab" if "prefab" in self.without else "challenge"
            return HEADS / f"coreference-{name}"
        return HEADS / "coreference-catalogue"

    @cached_property
    def trained(self) -> "CoreferenceHead":
        from deixis.tools.coreference.head import CoreferenceHead

        head = CoreferenceHead.read(self.folder)
        if self.method not in (None, head.facts.method):
            raise SetupError(
                f"{self.folder} was trained for the method {head.facts.method}, not {self.method}."
            )
        if self.predictor not in ("best", *head.facts.tuning):
            raise SetupError(f"{self.folder} has no transformer: use the predictor ranker.")
        return head

    def score(self, choice: SceneReference) -> Scores:
        if len(choice.candidates) > MAX_OBJECTS:
            raise UserError(
                f"There are {len(choice.candidates):,} objects to choose from; "
                f"the trained coreference scorer takes {MAX_OBJECTS:,}."
            )
        facts = self.trained.facts
        predictor = facts.best if self.predictor == "best" else self.predictor
        situation = Situation.of(choice, facts.method)
        probabilities = self.trained.probabilities(situation, predictor, self.without)
        tuning = facts.tuning[predictor]
        threshold = tuning.likeliest if self.keep == "likeliest" else tuning.plausible
        if self.keep == "plausible" and probabilities.sum() >= 0.5:
            # Ten like jackets are each improbable, yet one of them is meant.
            threshold = min(threshold, _TIE * float(probabilities.max()))
        return Scores(
            probabilities, predictor, f"coreference {facts.method}", threshold, bool(self.head)
        )

    def identity(self) -> dict[str, Any]:
        return {**super().identity(), "head": self.folder}
