"""Reading a message: split it into requests, score each one's acts, and eliminate the unlikely."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from pydantic import Field
from scipy.special import log_expit, log_softmax, softmax

from deixis.core.boxes import Floats
from deixis.core.choice import Choice, Scores
from deixis.core.decision import Candidate
from deixis.core.errors import SetupError
from deixis.core.files import HEADS
from deixis.core.plugin import Plugin, part
from deixis.language.readings import Labels, Reading, Span, units
from deixis.models.embedders import MultilingualEmbedder, SentenceEmbedder
from deixis.models.heads import head_file
from deixis.models.hub import once
from deixis.models.topics import adapters_for
from deixis.tools import steps
from deixis.tools.elimination import Eliminator
from deixis.tools.scoring import Scorer

if TYPE_CHECKING:
    from deixis.models.tagger import Tagger

KIND = "reader"


@dataclass(frozen=True, kw_only=True)
class Proposed(Choice):
    """What some words may ask for, with the probabilities that a model gave in reading them."""

    scores: Scores


class AsProposed(Scorer[Proposed]):
    def score(self, choice: Proposed) -> Scores:
        return choice.scores


def survivors(odds: dict[str, float], fitted: float, cutoff: Eliminator) -> list[str]:
    """The names that the loop leaves, the likeliest first."""
    choice = Proposed(
        candidates=tuple(Candidate(id=name, text=name) for name in odds),
        scores=Scores(np.array([*odds.values()]), source=KIND, threshold=fitted),
    )
    decision = steps.decide(steps.eliminate(cutoff, steps.score(AsProposed(), choice)))
    return sorted((each.text for each in decision.survivors), key=lambda name: -odds[name])


class Reader(Plugin):
    """A multilingual encoder, tuned to tag the requests in a message and their parts."""

    kind: ClassVar[str] = KIND

    head: Path | None = None
    """A folder from `deixis train reader`. By default, the one that ships with the assistant."""
    encoder: SentenceEmbedder = part(SentenceEmbedder, "multilingual")
    """The one that the head was trained on. It also matches words and tools by their meaning."""
    cutoff: Eliminator = part(Eliminator, "threshold")
    """Keeps the readings that are plausible. Several of them get a question."""
    sure: float | None = Field(default=None, ge=0, le=1)
    """The probability under which a change is confirmed first. By default, the fitted one."""

    def read(self, message: str, assistant: str, context: str = "") -> list[Reading]:
        """`assistant` names the shipped head, and `context` what the assistant has just done."""
        about, tagger = self._heads(assistant)
        sure = about["sure"] if self.sure is None else self.sure
        readings = []
        for reading in _tagged(tagger, message, context, about["temperature"]):
            act, *rivals = survivors(dict(reading.odds), about["cutoff"], self.cutoff)
            readings.append(replace(reading, act=act, rivals=rivals, sure_from=sure))
        return readings

    @cached_property
    def _heads(self) -> Any:
        def head(assistant: str) -> tuple[dict[str, Any], "Tagger"]:
            folder = self.head or shipped_head(assistant)
            file = folder if folder.is_file() else head_file(folder, KIND)
            changed = file.stat().st_mtime_ns if file.exists() else 0
            about, tagger = _load(folder, changed, self.encoder.model_dump_json())
            if about["assistant"] != assistant:
                raise SetupError(
                    f"{folder} reads for the {about['assistant']} assistant: train one with "
                    f"--agent {assistant}."
                )
            return about, tagger

        return lru_cache(head)


def shipped_head(assistant: str) -> Path:
    return HEADS / f"{KIND}-{assistant}"


@once
def _load(folder: Path, changed: int, settings: str) -> tuple[dict[str, Any], "Tagger"]:
    from deixis.models.tagger import Tagger

    encoder = MultilingualEmbedder.model_validate_json(settings)
    head = adapters_for(encoder, folder, KIND)
    tagger = Tagger(encoder.encoder, Labels(**head.about["labels"]))
    tagger.take(head.arrays)
    return head.about, tagger.eval()


@lru_cache(256)
def _tagged(tagger: "Tagger", message: str, context: str, temperature: float) -> list[Reading]:
    return tag(tagger, [message], [context or tagger.labels.contexts[0]], temperature)[0]


forget_readings = _tagged.cache_clear


def tag(
    tagger: "Tagger", messages: list[str], contexts: list[str], temperature: float = 1.0
) -> list[list[Reading]]:
    """Each message's requests, with the likeliest act of each."""
    import torch

    with torch.inference_mode():
        logits = [each.double().cpu().numpy() for each in tagger(messages, contexts)]
    return [
        _decoded(message, tagger.labels, temperature, *(each[at] for each in logits))
        for at, message in enumerate(messages)
    ]


def _decoded(message: str, labels: Labels, temperature: float, *logits: Floats) -> list[Reading]:
    words, readings = units(message), []
    acts, starts, roles, flags = (each[: len(words)] for each in logits)
    for at in range(1, len(words) - 1):  # The hyphen of "extra-small" is in its span.
        if (
            words[at].text == "-"
            and words[at - 1].end + 1 == words[at + 1].start
            and roles[at - 1].argmax() == roles[at + 1].argmax()
        ):
            roles[at] = roles[at - 1]
    for first, end in pairwise([*_starts(log_softmax(acts, -1), starts[:, 0]), len(words)]):
        spans, offset = [], words[first].start
        for role, run in groupby(range(first, end), key=lambda at: roles[at].argmax()):
            marked = [words[at] for at in run]
            if role < len(labels.roles) and any(word.text[-1].isalnum() for word in marked):
                text = message[marked[0].start : marked[-1].end]
                spans.append(Span(labels.roles[role], text, marked[0].start - offset))
        odds = softmax(acts[first:end].mean(0) / temperature)
        raised = flags[first:end].max(0) > 0
        readings.append(
            Reading(
                text=message[offset : words[end - 1].end],
                act=labels.acts[odds.argmax()],
                flags=frozenset(np.array(labels.flags)[raised].tolist()),
                spans=tuple(spans),
                odds=dict(zip(labels.acts, odds.tolist(), strict=True)),
            )
        )
    return readings


def _starts(acts: Floats, starts: Floats) -> list[int]:
    """Where requests start, on the likeliest path on which an act changes only at a start."""
    best, paths = acts[0], [[0]] * acts.shape[1]
    for at in range(1, len(acts)):
        going_on, anew = best + log_expit(-starts[at]), best.max() + log_expit(starts[at])
        fresh = [*paths[best.argmax()], at]
        paths = [
            fresh if anew > score else path for score, path in zip(going_on, paths, strict=True)
        ]
        best = np.maximum(going_on, anew) + acts[at]
    return paths[int(best.argmax())]
