"""Tuning the encoder that reads urgency, requests, needs and places."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from deixis.evals.reading.varying import mistyped
from deixis.evals.triage.gate import made_up_asides, written_padding
from deixis.evals.triage.messages import UNKNOWN, Message, categories, targets
from deixis.evals.tuning import LEARNING_RATE, batched, descend
from deixis.models.embedders import SentenceEmbedder
from deixis.models.heads import SavedHead
from deixis.models.post_tagger import PostTagger
from deixis.models.runtime.posts import BEGINS, CONTINUES, OUTSIDE, units
from deixis.tools.triage import geonames
from deixis.tools.triage.signals_head import (
    KIND,
    LABELS,
    TRAITS,
    WINDOW,
    calm,
    plain,
)

EACH_EPOCH = {"crisislex": 10_000, "humaid": 2500, "news": 400, "topics": 1500, "padded": 5000}
"""The big sources are sampled, so that they don't drown the calls for help."""
REPEATS = {"sms_as_sent": 2}
SHORT_NAMES = ("US", "U.S.", "USA", "UK", "NZ", "UAE", "NSW", "FL", "NC", "NY", "TX", "BC")
OPEN, CLOSE = "\ue000", "\ue001"


def padded(messages: Sequence[Message], seed: int) -> list[Message]:
    """Copies with idle sentences around them, which leave a plea as urgent as it was."""
    draw, short = random.Random(seed), [each for each in messages if len(each.text) < WINDOW / 2]
    written, _ = written_padding()
    chatter = [each.text for each in short if each.kind in ("noise", "news")]
    pools = [written, written, made_up_asides(1000, seed), chatter or written]
    pleas = [each for each in short if each.traits.get("request")]
    others = [each for each in short if each.traits.get("request") is False]
    copies = []
    for each in [*pleas, *draw.sample(others, min(len(pleas), len(others)))]:
        pieces = [draw.choice(draw.choice(pools)) for _ in range(draw.choice((1, 2, 2, 3)))]
        pieces.insert(draw.choice((0, len(pieces))), each.text)
        # Padding may tell of a disaster, but never asks for aid.
        kept = each.traits if each.traits["request"] else ("request", "danger")
        traits = {name: value for name, value in each.traits.items() if name in kept}
        copies.append(Message("\n".join(pieces), "padded", traits))
    return copies


def tuned(
    messages: Sequence[Message],
    encoder: SentenceEmbedder,
    epochs: int,
    limit: int | None,
    seed: int,
    start: Path | None = None,
) -> PostTagger:
    torch.manual_seed(seed)
    draw, tagger = random.Random(seed), PostTagger(encoder.encoder, len(LABELS))
    if start:
        tagger.take(SavedHead.read(start, KIND).under("tagger"))
    places = geonames.larger_than(20_000)
    names = [each.name for each in places for _ in range(40 if each.kind == "country" else 1)]
    names += SHORT_NAMES * 150
    by_source = defaultdict(list)
    for message in messages:
        by_source[message.source].append(message)
    batches = []
    for _ in range(epochs):
        taken = [each for each in by_source["humaid"] if each.traits["lack"]]
        for source, own in by_source.items():
            taken += draw.sample(
                own, min(EACH_EPOCH.get(source, len(own)), len(own))
            ) * REPEATS.get(source, 1)
        taken = draw.sample(taken, min(limit or len(taken), len(taken)))
        varied = [each for message in taken if (each := _varied(message, names, draw)).text]
        batches += batched(tagger, varied, [each.text for each in varied], draw)
    descend(
        tagger, batches, lambda batch: _loss(tagger, batch), LEARNING_RATE / (2 if start else 1)
    )
    return tagger


def _varied(message: Message, names: Sequence[str], draw: random.Random) -> Message:
    """The message as the encoder reads it, often with other places, so that it learns no list."""
    marked, at, swap = "", 0, draw.random() < 0.6
    for start, end in message.spans or ():
        name = message.text[start:end]
        if start >= at:
            if swap and name.isascii() and (message.source == "humaid" or draw.random() < 0.3):
                other = draw.choice(names)
                other = other.replace(" ", "") if message.text[start - 1] == "#" else other
                name = other.lower() if name.islower() else other
            marked, at = f"{marked}{message.text[at:start]}{OPEN}{name}{CLOSE}", end
    marked = calm(plain(marked + message.text[at:]))[:WINDOW]
    if draw.random() < 0.15:
        marked = marked.lower()
    if message.source != "crisislex" and draw.random() < 0.15:
        marked = mistyped(marked, draw)
    text, spans = "", []
    for piece in marked.split(OPEN):
        name, closed, rest = piece.partition(CLOSE)
        spans += [(len(text), len(text) + len(name))] if closed else []
        text += name + rest
    return replace(message, text=text, spans=None if message.spans is None else tuple(spans))


def _parts(message: Message) -> list[int]:
    if message.spans is None:
        return []
    return [
        next(
            (
                BEGINS if word.start <= a else CONTINUES
                for a, b in message.spans
                if a < word.end and word.start < b
            ),
            OUTSIDE,
        )
        for word in units(message.text)
    ]


def _loss(tagger: PostTagger, batch: Sequence[Message]) -> Tensor:
    labels, places, _ = (each.cpu() for each in tagger([each.text for each in batch]))
    right = torch.tensor(targets(batch), dtype=labels.dtype)
    known = ~right.isnan()
    traits = binary_cross_entropy_with_logits(
        labels[:, : len(TRAITS)][known], right[known], reduction="sum"
    )
    kinds = cross_entropy(
        labels[:, len(TRAITS) :], torch.tensor(categories(batch)), reduction="sum"
    )
    parts = torch.full(places.shape[:2], UNKNOWN)
    for row, message in zip(parts, batch, strict=True):
        own = _parts(message)
        row[: len(own)] = torch.tensor(own, dtype=torch.long)
    names = cross_entropy(places.flatten(0, 1), parts.flatten(), reduction="sum")
    return (traits + kinds / 2 + names / 2) / len(batch)
