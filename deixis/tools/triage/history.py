"""Informative or not, by a trained model of the post and its author's earlier ones."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import model_validator

from deixis.core.choice import Choice, Scores
from deixis.models.heads import SavedHead
from deixis.tools.scoring import Scorer
from deixis.tools.triage.base import INFORMATIVENESS, PostChoice
from deixis.tools.triage.history_features import FeatureSet, Reduction

KIND = "history"


class HistoryScorer(Scorer[PostChoice]):
    """Informative or not from a post and its history, for the triage graph's `informativeness`."""

    takes: ClassVar[type[Choice]] = PostChoice

    head: Path
    """What `deixis train informativeness` saved, with a history model as its method."""

    @model_validator(mode="after")
    def _head_is_readable(self) -> Self:
        SavedHead.read(self.head, KIND)
        return self

    @cached_property
    def _loaded(self) -> tuple[dict[str, Any], FeatureSet, Reduction, Any]:
        from deixis.models.post_networks import HistoryNetwork, restored

        saved = SavedHead.read(self.head, KIND)
        about = saved.about
        network = restored(HistoryNetwork(**about["network"]), saved.under("network"))
        reduction = Reduction(about["terms"], saved.under("reduction"))
        return about, FeatureSet(**about["features"]), reduction, network

    def score(self, choice: PostChoice) -> Scores:
        from deixis.models.post_networks import Threads

        about, features, reduction, network = self._loaded
        earlier = choice.history[::-1][: about["history"]][::-1]
        posts = [*earlier, replace(choice.post, images=choice.pictures)]
        sees = reduction.picture_size > 0
        raw = features.raw(posts, sees)
        pictures = reduction.pictures(raw) if sees else None
        logits = network(Threads(reduction.texts(raw), pictures, [range(len(posts))]), [0])
        no, yes = (logits[0].double() * about["sharpness"]).softmax(0).tolist()
        by_label = dict(zip(INFORMATIVENESS, (yes, no), strict=True))
        return choice.scored(by_label, basis="trained", source="history")
