"""Finding posts. The index proposes, and the record filters and gives the exact scores."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sqlalchemy import and_, select, true

from deixis.core.picture import Picture
from deixis.core.post import Post
from deixis.language.tokens import words
from deixis.memory import spaces
from deixis.memory.conditions import conditions
from deixis.memory.contents import Embedders, Kind
from deixis.memory.duplicates import as_hit, groups, own_words
from deixis.memory.index import Index
from deixis.memory.record import Record, chunks
from deixis.memory.schema import links, posts, vectors
from deixis.memory.store import EVERYTHING, Filter, Hit
from deixis.models.embedders import Embedder, Vectors

FEW = 500
"""When a filter leaves no more posts than this, every one of them is scored."""
WIDEST = 5000
"""The most neighbours asked of the index, before the filter's posts are scored one by one."""
WORDS_WEIGHT = 0.15
"""What a post gains by holding all of the query's words: embedders blur names and numbers."""


def caption_fit(embedder: Embedder, caption: Vectors, pictures: Vectors) -> Any:
    """How well one text describes each picture, on the scale of a cosine between two texts."""
    if not hasattr(embedder, "logits"):
        return pictures @ caption[0]
    # SigLIP's cosines are all small, so its logit is used: 0 maps to 0.6, a close text.
    return np.clip(0.6 + 0.05 * embedder.logits(pictures, caption)[:, 0], -1, 0.8)


@dataclass(frozen=True)
class VectorQuery:
    """One vector to look for in one space."""

    space: int
    vector: Vectors
    score: Callable[[Vectors], Any]
    """Stored vectors' scores, on the scale of a cosine between two texts."""


@dataclass(frozen=True)
class PostSearch:
    record: Record
    index: Index
    embedders: Embedders
    where: Filter

    def run(self, text: str, picture: Picture | None, limit: int) -> list[Hit]:
        passing = self.record.count(self.where, at_most=FEW + 1)
        if not passing:
            return []
        exact = passing <= FEW and self.where != EVERYTHING
        sought = [self._for_text(text) if text else [], self._for_picture(picture)]
        sought = [queries for queries in sought if queries]
        count = max(4 * limit, 40)
        while True:
            found, best, more = dict[str, Post](), [], False
            for queries in sought:
                scores: dict[str, float] = {}
                for query in queries:
                    nearest = self._nearest(query, count, exact)
                    more |= len(nearest) == count
                    for post, score in self._holding(nearest):
                        found[post.id] = post
                        scores[post.id] = max(score, scores.get(post.id, score))
                best.append(scores)
            hits = _hits(found, best, text, limit)
            if len(hits) >= limit or not more:
                return hits
            count *= 5
            if count > WIDEST and not exact:
                exact, count = True, max(4 * limit, 40)

    def _space(self, kind: Kind) -> int | None:
        with self.record.reading() as db:
            if kind not in spaces.active(db):
                return None
        probe = self.embedders.probe(kind)
        with self.record.reading() as db:
            return spaces.checked_space(db, probe)

    def _for_text(self, text: str) -> list[VectorQuery]:
        queries, text = [], own_words(text)
        if space := self._space("text"):
            meaning = self.embedders.text.embed_texts([text])[0]
            queries.append(VectorQuery(space, meaning, lambda stored: stored @ meaning))
        if self.where.pictured is not False and (space := self._space("picture")):
            embedder = self.embedders.picture
            caption = embedder.embed_texts([text])

            queries.append(VectorQuery(space, caption[0], partial(caption_fit, embedder, caption)))
        return queries

    def _for_picture(self, picture: Picture | None) -> list[VectorQuery]:
        if picture is None or not (space := self._space("picture")):
            return []
        look = self.embedders.picture.embed_pictures([picture])[0]
        return [VectorQuery(space, look, lambda stored: stored @ look)]

    def _nearest(self, query: VectorQuery, count: int, exact: bool) -> dict[int, float]:
        """The scores of the `count` nearest contents."""
        stored = select(vectors.c.content, vectors.c.vector).where(vectors.c.space == query.space)
        if exact:
            passing = select(links.c.content).join(posts, posts.c.seq == links.c.post)
            with self.record.reading() as db:
                near = list(db.scalars(passing.where(*conditions(self.where)).distinct()))
        else:
            near = self.index.nearest(self.record, query.space, query.vector, count)
        best: list[tuple[float, int]] = []
        with self.record.reading() as db:
            for chunk in chunks(near):
                if rows := db.execute(stored.where(vectors.c.content.in_(chunk))).all():
                    scores = query.score(spaces.unpack([row.vector for row in rows])).tolist()
                    scored = zip(scores, (row.content for row in rows), strict=True)
                    best = heapq.nlargest(count, [*best, *scored])
        return {content: score for score, content in best}

    def _holding(self, scores: dict[int, float]) -> list[tuple[Post, float]]:
        """The posts that hold these contents and pass the filter."""
        # The filter is selected as a column. In WHERE, the database would scan its index first.
        passes = and_(true(), *conditions(self.where)).label("passes")
        query = select(posts, links.c.content, passes).join(links, posts.c.seq == links.c.post)
        with self.record.reading() as db:
            queries = (query.where(links.c.content.in_(chunk)) for chunk in chunks(scores))
            rows = [row for each in queries for row in db.execute(each) if row.passes]
            found = self.record.load(db, rows)
        return [(post, scores[row.content]) for post, row in zip(found, rows, strict=True)]


def _hits(found: dict[str, Post], best: list[dict[str, float]], text: str, limit: int) -> list[Hit]:
    """Rank by the mean of the scores for the words and for the picture, then group."""
    asked = set(words(own_words(text)))
    floors = [min(scores.values(), default=0.0) for scores in best]

    def score(post: Post) -> float:
        each = [scores.get(post.id, floor) for scores, floor in zip(best, floors, strict=True)]
        shared = len(asked.intersection(words(post.text))) / len(asked) if asked else 0.0
        return sum(each) / len(each) + WORDS_WEIGHT * shared

    scores = {id: score(post) for id, post in found.items()}
    ranked = sorted(found.values(), key=lambda post: (-scores[post.id], post.id))
    return [as_hit(members, scores[members[0].id]) for members in groups(ranked, limit)]
