"""Giving each post an id of its own, though two sources may both number theirs from 1."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from deixis.core.errors import UserError
from deixis.core.fingerprint import fingerprint
from deixis.core.post import MAX_NAME, TEXT_FIELDS, Post, author_key
from deixis.core.text import printable
from deixis.memory.phones import MASK, masked
from deixis.memory.store import Store

_MADE = re.compile(r"p[0-9a-f]{12}")


def with_id(post: Post) -> Post:
    """A post that has no id gets one from its content, so that a second import knows it."""
    if post.id:
        return post
    images = [Path(each) if isinstance(each, str) else each for each in post.images]
    content = [author_key(post.author), str(post.time), post.text, images]
    return replace(post, id=f"p{fingerprint(content)[:12]}")


def spare_id(post: Post) -> str:
    """The id that a post gets if a different post has its own."""
    if _MADE.fullmatch(post.id):
        return f"{post.id}-{fingerprint(post.extra)[:8]}"
    return f"{post.source}:{post.id}"[-MAX_NAME:]


def under_own_id(post: Post, known: Mapping[str, Post]) -> Post:
    """The post under the id at which it is, or can be, kept among the `known` ones."""
    spare = spare_id(post)
    if spare not in known:
        earlier = known.get(post.id)
        if earlier is None or same_post(earlier, post):
            return post
        if _MADE.fullmatch(post.id) or (post.source and post.source != earlier.source):
            return replace(post, id=spare)
    elif same_post(known[spare], post):
        return replace(post, id=spare)
    hint = ": if it is from another feed, name that with --source" if post.source else ""
    raise problem_with(post, f'a different post already has the id "{post.id}"{hint}')


def stored_id(store: Store, post: Post) -> str | None:
    """None if the store has refused the post for its id."""
    known = {each.id: each for each in store.get([post.id, spare_id(post)])}
    with suppress(UserError):
        return under_own_id(post, known).id
    return None


def same_post(one: Post, other: Post) -> bool:
    """Whether two posts with one id agree, where both say anything."""
    pairs = [(one.text, other.text), (author_key(one.author), author_key(other.author))]
    if MASK in one.author + other.author:
        del pairs[1]
    if _MADE.fullmatch(one.id):
        # The same call for help from two addresses is two posts.
        pairs += [(value, other.extra.get(name, "")) for name, value in one.extra.items()]
    return all(not a or not b or _alike(a, b) for a, b in pairs)


def _alike(one: str, other: str) -> bool:
    """But for what an export changes."""
    if MASK in one + other:
        one, other = masked(one), masked(other)
    return printable(one).split() == printable(other).split()


def joined(first: Post, later: Post) -> Post:
    """A post with what it lacked filled in from another row or import of it."""
    known = {name: getattr(first, name) or getattr(later, name) for name in (*TEXT_FIELDS, "time")}
    extra = {**later.extra, **first.extra}
    return replace(first, **known, extra=extra, label=later.label or first.label)


def problem_with(post: Post, problem: str) -> UserError:
    return UserError(f"{post.origin or f'Post {post.id}'}: {problem.rstrip('.')}.")
