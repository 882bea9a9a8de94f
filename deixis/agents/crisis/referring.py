"""Which posts a phrase means: "the second one", "that flooded road", "she"."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from deixis.agents.crisis.desk import PASTED
from deixis.agents.crisis.names import category_in
from deixis.core.choice import Choice, Scores
from deixis.core.plugin import part
from deixis.core.post import CATEGORIES, Post, author_key
from deixis.core.reference import Reference
from deixis.language.english import number_of, singular, stem
from deixis.language.lexicon import ORDINALS, word_set
from deixis.language.tokens import plain_words
from deixis.memory.duplicates import own_words
from deixis.memory.search import caption_fit
from deixis.models.embedders import Embedder
from deixis.tools.scoring import Scorer

POST_NOUNS = word_set("post report tweet message item entry result story case")
PICTURE_NOUNS = word_set("photo picture pic image photograph")
PEOPLE = word_set(
    "he she him her his hers author poster user account person guy woman man lady sender writer"
)
PLURALS = word_set("these those them both all each every ones")
NEWEST, OLDEST = word_set("latest newest recent"), word_set("oldest earliest")
_EMPTY = (POST_NOUNS | PLURALS | PEOPLE) | word_set(
    """the a an this that it its it's one they their about of on in at by from with for to and or
    which who i you we me my just same please mean meant no yes is was are were has had said says
    saying mention mentions mentioned mentioning talk talks talking showed shows showing regarding
    concerning where there here above earlier previous most sorry ok okay number posted wrote gave
    listed top two three id ids list"""
)
_COUNT = r"\d+|two|three|four|five|six|seven|eight|nine|ten"

FITS = 0.36
"""The least fit of a post that a description can mean."""
FITS_WELL = 0.55
RIVAL = 0.1
"""A post that fits within this of the best might as well be the one meant."""


@dataclass(frozen=True, kw_only=True)
class PostReference(Reference):
    """A reference to posts. They are in the order of the candidates."""

    posts: tuple[Post, ...]
    focus: tuple[str, ...] = ()
    """What the last reply was about."""
    numbers: Mapping[int, str] = field(default_factory=dict)
    """The id at each number of the last list."""
    discussed: frozenset[str] = frozenset()
    """What the conversation has touched on. The other candidates came from a search."""
    by_author: bool = False
    """Whether only the author matters, so that two posts by one author leave no doubt."""


def possible_ids(phrase: str) -> list[str]:
    """The parts of a phrase that might be posts' ids. A bare small number is a place in a list."""
    marked = re.findall(r"\[([^\[\]]+)\]", phrase)
    marked += re.findall(
        r"(?i)\b(?:post|tweet|report|message|id)s?\s+(?:id\s+)?#?([^\s,?]+)", phrase
    )
    tokens = [token.strip("#.,;:!?()[]\"'").removesuffix("'s") for token in phrase.split()]
    coded = [t for t in tokens if re.search(r"[\d_-]", t) and not re.fullmatch(r"\d\d?", t)]
    found = [each.strip(" .!") for each in (*marked, *coded)]
    return list(dict.fromkeys(form for each in found for form in (each, each.lower())))[:100]


def places(phrase: str) -> list[int]:
    """The places in a list that a phrase gives, if that is all it does. The last one is -1."""
    text = " ".join(plain_words(re.sub(r"(\d)\s*-\s*(\d)", r"\1 to \2", phrase))).replace("'s", "")
    if ends := re.search(rf"\b(first|top|last|bottom) ({_COUNT})\b", text):
        count = min(number_of(ends[2]) or 0, 50)
        run = range(1, count + 1) if ends[1] in ("first", "top") else range(-count, 0)
        return [] if description(text.replace(ends[0], "")) else list(run)
    if span := re.search(r"\b(\d\d?) (?:to|through) (\d\d?)\b", text):
        run = range(int(span[1]), int(span[2]) + 1)
        return [] if description(text.replace(span[0], "")) else list(run)
    text = re.sub(r"\b(?:second (?:to |from )?last|next to last|penultimate)\b", "-2", text)
    text = re.sub(r"\b(?:number|no) one\b|\btop\b", "1", text).replace("bottom", "last")
    text = re.sub(r"\b(?:the|those|these|all) (?:two|three)\b|\b(?:in|on|of) the list\b", "", text)
    found = []
    for word in text.split():
        place = -2 if word == "-2" else ORDINALS.get(word) or (word != "one" and number_of(word))
        if place and place < 1000:
            found.append(place)
        elif singular(word) not in _EMPTY | PICTURE_NOUNS:
            return []
    return found


def description(phrase: str) -> list[str]:
    """The words of a phrase that say something about the post."""
    words = (word.removesuffix("'s") for word in plain_words(phrase))
    return [word for word in words if word not in _EMPTY and singular(word) not in _EMPTY]


def wanted_by(phrase: str, known_ids: int, by_author: bool) -> int | None:
    """How many posts a phrase calls for. None takes all that fit it."""
    words = plain_words(phrase)
    if "both" in words and not places(phrase):
        return 2
    plural = any(word != singular(word) and singular(word) in POST_NOUNS for word in words)
    several = plural or not PLURALS.isdisjoint(words) or "they" in words
    if by_author:  # "Her posts" and "they" are one author.
        several = not {"all", "each"}.isdisjoint(words)
    return None if several or known_ids > 1 or len(places(phrase)) > 1 else 1


class PostScorer(Scorer[PostReference]):
    """By id, place in the last list, author, or meaning. It never guesses anyone's gender."""

    takes: ClassVar[type[Choice]] = PostReference

    text_embedder: Embedder = part(Embedder, "sentence")
    embedder: Embedder = part(Embedder, "siglip")
    """Matches a description to a picture, where no post's text fits it well."""

    def score(self, choice: PostReference) -> Scores:
        meant = self._meant(choice)
        if choice.by_author:
            meant = list({author_key(post.author): post for post in reversed(meant)}.values())[::-1]
        # Rules give no probabilities. The slight slope keeps "3 and 1" in the order that was said.
        scores = {post.id: 0.95 - 0.001 * at for at, post in enumerate(meant[:100])}
        return Scores(np.array([scores.get(str(c.id), 0.02) for c in choice.candidates]), "rules")

    def _meant(self, reference: PostReference) -> list[Post]:
        offered = {candidate.id for candidate in reference.candidates}
        posts = {post.id: post for post in reference.posts if post.id in offered}
        phrase = reference.utterance

        def among(ids: Sequence[str]) -> list[Post]:
            return [posts[id] for id in dict.fromkeys(ids) if id in posts]

        if named := among(possible_ids(phrase)):
            return named
        if at := places(phrase):
            last = max(reference.numbers, default=0)
            ids = [reference.numbers.get(n if n > 0 else last + 1 + n, "") for n in at]
            page = reference.focus
            if len(at) == 1 and 0 < at[0] <= len(page) > 1 and not re.search(r"\d\b", phrase):
                # On a list's second page, "the first one" could be either page's.
                ids += [page[at[0] - 1]] if page[-1] == reference.numbers.get(last) else []
            if phrase.isdigit():  # Where posts are numbered from 1, "4" may also be an id.
                return among([*ids, phrase])
            return among(ids) if all(id in posts for id in ids) else []
        if re.search(r"\[.+\]|\d{6}|(?i:\b(?:post|id|tweet) #?\S*\d)", phrase):
            return []  # An id that is not there must not be taken for a description.
        words = description(phrase)
        focus, listed = among(reference.focus), among(list(reference.numbers.values()))
        if not words:
            return (listed if reference.wanted != 1 and not focus[1:] else []) or focus
        if words == ["other"]:
            return [post for post in listed if post not in focus]
        earlier = [post for post in posts.values() if post.id in reference.discussed]
        by_time = NEWEST.intersection(words), OLDEST.intersection(words)
        if any(by_time):
            rest = [word for word in words if word not in NEWEST | OLDEST]
            pool = self._described(rest, [listed, earlier]) if rest else listed or earlier
            dated = sorted((post for post in pool if post.time), key=lambda post: str(post.time))
            return dated[-1:] if by_time[0] else dated[:1]
        return self._described(words, [focus, listed, earlier, list(posts.values())])

    def _described(self, words: list[str], circles: list[list[Post]]) -> list[Post]:
        """The posts that fit, from the innermost circle of the conversation that has any."""
        for circle in circles:
            if exact := [post for post in circle if _accounts_for(post, words)]:
                return exact
        # "The man in the attic" is the one post on show that has the most of those words.
        shared: list[int] = [len({*map(stem, words)} & stems_of(post)) for post in circles[0]]
        most = max(shared, default=0)
        if shared[1:] and shared.count(most) == 1 and 2 * most >= len(words):
            return [circles[0][shared.index(most)]]
        everyone = list({post.id: post for circle in circles for post in circle}.values())
        fits = dict(zip((post.id for post in everyone), self._fits(words, everyone), strict=True))
        for least in (FITS_WELL, FITS):
            for circle in circles:
                best = max((fits[post.id] for post in circle), default=0.0)
                if best >= least:
                    return [post for post in circle if fits[post.id] >= best - RIVAL]
        return []

    def _fits(self, words: list[str], posts: list[Post]) -> list[float]:
        if not posts:
            return []
        said, stems = " ".join(words), set(map(stem, words))
        vectors = self.text_embedder.embed_texts([said, *(own_words(p.text) for p in posts)])
        fits = [
            float(vector @ vectors[0]) + 0.25 * len(stems & stems_of(post)) / len(stems)
            if post.text
            else 0.0
            for post, vector in zip(posts, vectors[1:], strict=True)
        ]
        pictured = [at for at, post in enumerate(posts) if post.images]
        if pictured and (max(fits) < FITS_WELL or not all(posts[at].text for at in pictured)):
            caption = self.embedder.embed_texts([said])
            for at in pictured[:10]:
                looks = self.embedder.embed_pictures(posts[at].pictures())
                fits[at] = max(fits[at], float(caption_fit(self.embedder, caption, looks).max()))
        return fits


def stems_of(post: Post) -> set[str]:
    return set(map(stem, plain_words(f"{own_words(post.text)} {post.author}")))


def _accounts_for(post: Post, words: list[str]) -> bool:
    """Whether every word is in the post's text or author, or names something true of it."""
    true = stems_of(post)
    if post.images:
        true |= set(map(stem, PICTURE_NOUNS | {"attached", "sent", "uploaded"}))
    if post.id.startswith(PASTED):
        true |= set(map(stem, ("pasted", "sent", "typed", "new")))
    if post.label and post.label.status == "unsure":
        true |= set(map(stem, ("unsure", "uncertain", "doubtful")))
    left = [word for word in words if stem(word) not in true]
    if left and post.label:
        return category_in(" ".join(left), CATEGORIES, loosely=False) == post.label.category
    return not left
