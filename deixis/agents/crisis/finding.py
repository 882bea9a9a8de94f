"""Which posts name a place, hold some words, or are about a topic."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from deixis.agents.crisis.selection import EITHER, Selection
from deixis.core.boxes import Floats
from deixis.core.post import Post
from deixis.language import lexicon
from deixis.language.english import stem
from deixis.language.spelling import is_english, nearest_spelling
from deixis.language.tokens import plain_words
from deixis.memory.duplicates import own_words
from deixis.memory.store import Filter, Store
from deixis.models.embedders import Embedder

MAX_IDS = 30_000
MAX_JUDGED = 300
"""The most posts that one request weighs by meaning. The store's search picks them."""
# Fitted by benchmarks/topics.py, on the columns of `evidence`.
WEIGHTS, BIAS = (19.3, -2.4, 6.2), -7.8
OFFERS = ("offers of help", "aid distribution")
SHOWS, SHOWS_OR_SAYS = 0.33, 0.5
"""The least score, in the store's own search, of a picture alone and of one with words."""
OFFERING = 0.35
"""The least mean cosine between a post that offers aid and `OFFERS`."""
_EMPTY = lexicon.FUNCTION_WORDS | lexicon.DEFINITE | lexicon.INDEFINITE | {*lexicon.RELATIONS}


class Found(NamedTuple):
    where: Filter
    notes: list[str]


@dataclass(frozen=True)
class Finder:
    store: Store
    topics: Embedder

    def narrowed(self, where: Filter, asked: Selection) -> Found:
        """`where`, less the posts that don't fit a selection's words. Its ids come best first."""
        for words in filter(None, [asked.place, asked.topic * asked.verbatim]):
            slips = words is asked.place
            ids = [id for each in words.split(EITHER) for id in self._holding(each, where, slips)]
            where = replace(where, ids=tuple(dict.fromkeys(ids))[:MAX_IDS])
        if not asked.by_meaning:
            return Found(
                where,
                [f"Only the newest {MAX_IDS:,} are counted."] * (len(where.ids or ()) == MAX_IDS),
            )
        topics = asked.topic.split(EITHER) if asked.topic and not asked.verbatim else []
        posts, repeats, whole = self._pool(topics or OFFERS[:1], where)
        fit = np.zeros(len(posts))
        if topics and posts:
            fit = np.max([evidence(t, posts, self.topics) @ WEIGHTS + BIAS for t in topics], 0)
        if topics and any(post.images for post in posts):
            shown = self._showing(topics, where)
            fit = np.where([post.id in shown for post in posts], np.maximum(fit, 0), fit)
        if asked.stance == "offering" and posts:
            own = np.mean([evidence(words, posts, self.topics)[:, 0] for words in OFFERS], 0)
            fit = np.where((own >= OFFERING) & (fit >= 0), fit + own, -1)
        kept = [posts[at].id for at in np.argsort(-fit, kind="stable") if fit[at] >= 0]
        ids = [id for each in kept for id in (each, *repeats.get(each, ()))]
        notes = (
            []
            if whole
            else [f"I weighed only the {MAX_JUDGED} closest posts, so there may be more."]
        )
        return Found(replace(where, ids=tuple(ids[:MAX_IDS])), notes)

    def _showing(self, topics: Sequence[str], where: Filter) -> set[str]:
        """The posts with a picture that fit a topic well, as their words alone may not."""
        pictured = replace(where, pictured=True)
        hits = (hit for each in topics for hit in self.store.search(each, None, pictured, 50))
        fitting = (hit for hit in hits if hit.score >= (SHOWS_OR_SAYS if hit.post.text else SHOWS))
        return {id for hit in fitting for id in (hit.post.id, *hit.duplicates)}

    def _pool(
        self, topics: Sequence[str], where: Filter
    ) -> tuple[list[Post], dict[str, tuple[str, ...]], bool]:
        """The posts to weigh, the ids of their repeats, and whether they are all that pass."""
        posts = list(self.store.posts(where, MAX_JUDGED + 1))
        if len(posts) <= MAX_JUDGED:
            return posts, {}, True
        hits = [
            hit
            for topic in topics
            for hit in self.store.search(topic, None, where, MAX_JUDGED // len(topics))
        ]
        hits = list({hit.post.id: hit for hit in hits}.values())
        return [hit.post for hit in hits], {hit.post.id: hit.duplicates for hit in hits}, False

    def _holding(self, words: str, where: Filter, slips: bool) -> list[str]:
        """The posts with these whole words in a row. Failing any, a name may have a slip in it."""
        said = [stem(word) for word in plain_words(words)]
        said = said[1:] if said[:1] == ["the"] and said[1:] else said
        longest = max(said, key=len, default="")

        def among(posts: Sequence[Post]) -> list[str]:
            run = f" {' '.join(said)} "
            return [
                post.id
                for post in posts
                if run in f" {' '.join(map(stem, plain_words(post.text)))} "
            ]

        if not longest:  # An emoji, say.
            return [post.id for post in self.store.posts(replace(where, containing=words), MAX_IDS)]
        recent = list(self.store.posts(where, MAX_JUDGED))
        # The store narrows by letters. It knows no accents, so the newest posts are read as well.
        lettered = self.store.posts(replace(where, containing=longest.rstrip("y")), MAX_IDS)
        # A follow-up, or a form, may have a place that its text does not name.
        placed = (
            [post.id for post in self.store.posts(replace(where, place=words), MAX_IDS)]
            if slips
            else []
        )
        if (found := among([*recent, *lettered]) + placed) or not slips:
            return found
        known = {
            stem(word)
            for post in self.store.posts(limit=MAX_JUDGED)
            for word in plain_words(post.text)
        }
        said = [w if w in known or is_english(w) else nearest_spelling(w, known) or w for w in said]
        return among(recent)


@cache
def _topic_words() -> frozenset[str]:
    """The words that the encoder learned topics by, for mending slips."""
    return frozenset(
        plain_words((Path(__file__).with_name("topics") / "topics.yaml").read_text("utf-8"))
    )


def evidence(topic: str, posts: Sequence[Post], topics: Embedder) -> Floats:
    """For each post: its cosine with a topic, how far that is behind the best, and the share of
    the topic's words that it holds."""
    texts = [set(map(stem, plain_words(post.text))) for post in posts]
    known = {word for post in posts for word in plain_words(post.text)} | _topic_words()
    said = [word for word in plain_words(topic) if word not in _EMPTY]
    slips = {
        w: nearest_spelling(w, known)
        for w in said
        if w not in known and not is_english(w) and len(w) > 4
    }
    meant = " ".join(slips.get(word) or word for word in plain_words(topic))
    asked = dict.fromkeys([topic, *([meant] if any(slips.values()) else [])])
    vectors = topics.embed_texts([*asked, *(own_words(post.text) for post in posts)])
    cosines = (vectors[len(asked) :] @ vectors[: len(asked)].T).max(1)
    stems = {stem(slips.get(word) or word) for word in said}
    shares = [len(stems & text) / (len(stems) or 1) for text in texts]
    return np.stack([cosines, cosines.max() - cosines, np.square(shares)], 1).astype(np.float64)
