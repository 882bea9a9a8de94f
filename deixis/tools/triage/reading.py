"""What comes before and after the choice: reading the post, recalling history, naming a label."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from deixis.core.decision import Decision
from deixis.core.errors import UserError
from deixis.core.post import Label, Post, author_key
from deixis.core.times import parse_time
from deixis.memory.store import Store

EARLIEST = datetime.min.replace(tzinfo=UTC)
USELESS = 2 / 3
"""How likely a post must be of no use, to be set aside."""


def read_post(given: Mapping[str, Any]) -> Post:
    """The post in a triage graph's input, without any label that it came with."""
    post = given.get("post")
    if post is not None and not isinstance(post, Post):
        raise UserError(f"post must be a deixis.core.post.Post, not {type(post).__name__}.")
    fields = vars(post) if post else given
    if not isinstance(fields.get("text") or "", str):
        raise UserError(f"A post's text is a string, not {type(fields['text']).__name__}.")
    images: list[Any] = []
    for value in (fields.get("images"), fields.get("image")):
        images += value if isinstance(value, list | tuple) else [] if value is None else [value]
    words: dict[str, Any] = {k: fields.get(k) or "" for k in ("id", "author", "text", "event")}
    post = Post(
        **words,
        time=parse_time(fields["time"]) if fields.get("time") else None,
        images=tuple(images),
        extra=fields.get("extra") or {},
    )
    if not post.text and not post.images:
        raise UserError("The post is empty: give its text, its images or both.")
    return post


def earlier_posts(post: Post, store: Store | None, known: Iterable[Post], limit: int) -> list[Post]:
    """The author's last `limit` posts before `post`, oldest first, from the store and `known`."""
    if not post.author or not limit:
        return []
    # One more than needed, as a post with no time may itself be among them.
    stored = store.history(post.author, post.time, limit + 1) if store else []
    by_id = {other.id or at: other for at, other in enumerate([*stored, *known])}
    # A stored post's signals hold what its own history and the desk's corrections gave it.
    by_id |= {p.id: p for p in stored if p.signals and by_id[p.id].text == p.text}
    earlier = [
        other
        for other in by_id.values()
        if author_key(other.author) == author_key(post.author)
        and not (post.id and other.id == post.id)
        and (post.time is None or (other.time is not None and other.time < post.time))
    ]
    return sorted(earlier, key=time_of)[-limit:]


def histories(posts: Sequence[Post], limit: int) -> list[list[Post]]:
    """For each post, its author's last `limit` before it: by time, or else by place in `posts`."""
    timed: dict[str, list[Post]] = {}
    for post in sorted((post for post in posts if post.time), key=time_of):
        timed.setdefault(author_key(post.author), []).append(post)
    above: dict[str, list[Post]] = {}
    found = []
    for post in posts:
        author = author_key(post.author)
        own = timed[author] if post.time else above.get(author, [])
        end = bisect_left(own, post.time, key=time_of) if post.time else len(own)
        found.append(own[max(end - limit, 0) : end] if author else [])
        above.setdefault(author, []).append(post)
    return found


def time_of(post: Post) -> datetime:
    return post.time or EARLIEST


def verdict(decision: Decision, uninformative: frozenset[str], dismissible: bool) -> dict[str, Any]:
    """What a decision among categories says of a post."""
    if not decision.selected:
        return {"informative": None, "informative_probability": None, "label": None}
    category = str(decision.selected[0].id)
    probabilities = {str(name): value for name, value in decision.probabilities.items()}
    # Predicting again shares out the survivors' probability; it says nothing of the eliminated.
    first = dict(zip(probabilities, decision.trace[0].probabilities, strict=True))
    alive = {str(candidate.id) for candidate in decision.survivors}
    share = sum(first[name] for name in alive) / sum(probabilities[name] for name in alive)
    useless = sum(
        probabilities[name] * share if name in alive else first[name] for name in uninformative
    )
    informative = None
    if category not in uninformative and useless <= 0.5:
        informative = True
    elif (
        category in uninformative and useless >= USELESS and dismissible and alive <= uninformative
    ):
        informative = False
    label = Label(
        category=category,
        informative=informative,
        status=decision.status,
        probabilities=probabilities,
    )
    return {
        "informative": informative,
        "informative_probability": max(1 - useless, 0.0),
        "label": label,
    }
