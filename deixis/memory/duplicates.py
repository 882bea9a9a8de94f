"""Telling when two posts say the same thing."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from deixis.core.picture import Picture
from deixis.core.post import Post, author_key
from deixis.language.tokens import Whole, pattern_of, words
from deixis.memory.store import Hit

RETWEET = re.compile(r"(?i)^(?:(?:RT|MT)\s+@([\w.-]+)\s*:?\s*)+")
LINK = re.compile(r"https?://\S*|\bpic\.twitter\.com/\S+|\bvia @\w+")
TAG = pattern_of(Whole.TAGS)
# What people add when they pass a post on. Any other word may change what it reports.
PASSING_ON = frozenset("a an the please pls plz rt retweet share breaking urgent via fyi".split())  # noqa: SIM905


def retweeted(text: str) -> str:
    """The key of the author whose words a retweet repeats, or "" for any other post."""
    found = RETWEET.match(text)
    return author_key(found[1]) if found else ""


def own_words(text: str) -> str:
    """A text without its links and its mark of a retweet: what is embedded."""
    return " ".join(LINK.sub(" ", RETWEET.sub("", html.unescape(text))).split()) or text


def sketch(picture: Picture) -> bytes:
    """A picture in 64 pixels, which scaling it or saving it again hardly changes."""
    return picture.image.resize((8, 8), reducing_gap=3).tobytes()


@dataclass(frozen=True)
class Gist:
    """What is compared of a post."""

    words: tuple[str, ...]
    untagged: tuple[str, ...]
    tags: frozenset[str]
    cut_short: bool
    sketches: tuple[bytes, ...]

    @classmethod
    def of(cls, post: Post) -> "Gist":
        sketches = (getattr(i, "sketch", b"") or sketch(Picture.open(i)) for i in post.images)
        text = own_words(post.text)
        every, untagged = (
            tuple(word for word in words(each) if word not in PASSING_ON)
            for each in (text, TAG.sub(" ", text))
        )
        tags = frozenset(TAG.findall(text.casefold()))
        return cls(every or (text,), untagged, tags, text.endswith(("…", "...")), tuple(sketches))

    def repeats(self, other: "Gist") -> bool:
        """True for a retweet, a copy that is cut short or has more tags, or a picture sent again.

        "Route 9 is open" and "Route 8 is not open" are close in meaning to an embedder, and a desk
        must see both, so this goes by the words.
        """
        pairs = [(one, two) for one in self.sketches for two in other.sketches]
        if pairs and not any(_alike(*pair) for pair in pairs):
            return False
        if self.words == other.words:
            return True
        more_tags = self.tags <= other.tags or other.tags <= self.tags
        if more_tags and len(self.untagged) >= 4 and self.untagged == other.untagged:
            return True
        return self._begins(other) or other._begins(self)

    def _begins(self, other: "Gist") -> bool:
        whole = self.words[:-1]
        return self.cut_short and len(whole) >= 6 and other.words[: len(whole)] == whole


def _alike(one: bytes, other: bytes) -> bool:
    first, second = (np.frombuffer(each, np.uint8).astype(int) for each in (one, other))
    return bool(np.abs(first - second).mean() < 4)


def groups(posts: Sequence[Post], limit: int) -> list[list[Post]]:
    """The first `limit` groups of posts that repeat each other, in the order of the posts."""
    found: list[tuple[Gist, list[Post]]] = []
    for post in posts:
        gist = Gist.of(post)
        if home := next((members for first, members in found if first.repeats(gist)), None):
            home.append(post)
        elif len(found) < limit:
            found.append((gist, [post]))
    return [members for _, members in found]


def as_hit(members: Sequence[Post], score: float = 0.0) -> Hit:
    """A group, under the post that the others repeat: the earliest that is no retweet."""

    def rank(post: Post) -> tuple[bool, float, str]:
        time = post.time.timestamp() if post.time else float("inf")
        return bool(retweeted(post.text)), time, post.id

    first = min(members, key=rank)
    return Hit(first, score, tuple(post.id for post in members if post is not first))
