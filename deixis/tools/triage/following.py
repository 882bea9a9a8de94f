"""What a post means beside its author's earlier ones: a new call, an update, or the end of one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from deixis.core.post import Post
from deixis.core.rows import column_key
from deixis.core.signals import RECENT, Signals, name_key
from deixis.tools.triage.gazetteer import kilometres

AFTERTHOUGHT = timedelta(hours=6)
SAME_SPOT_KM = 0.3
ONLY_AN_ADDRESS = 0.3
"""The least share of a post's letters in place names, for it to be an address and no report."""


def followed(post: Post, history: Sequence[Post], matters: bool) -> Signals:
    """A post's signals, with the plea that it follows, and that plea's place if it names none.

    Every post comes with its signals. `history` is oldest first, and `matters` is whether the
    post says anything of use by itself.
    """
    own = _signals(post)
    if not (matters or own.resolved):
        return own
    recent = [each for each in reversed(history) if _is_recent(each, post)]
    called_off = {_signals(each).follows for each in recent if _signals(each).resolved}
    for each in recent:  # With a plea goes the one that it followed.
        called_off |= {_signals(each).follows} if each.id in called_off else set()
    asking = [each for each in recent if _signals(each).request]
    pleas = [each for each in asking if not _elsewhere(each, post) and _continues(post, each)]
    # Good news often comes from the shelter. The desk then sees it in the case, and decides.
    pleas = pleas or (asking if own.resolved else [])
    # Of a volunteer's several calls, the one with the same need comes first.
    pleas.sort(key=lambda each: (each.id in called_off, not {*_signals(each).needs} & {*own.needs}))
    waiting = [each for each in pleas if each.id not in called_off]
    ids = {each.id for each in waiting}
    openers = [each for each in waiting if _signals(each).follows not in ids]
    if own.resolved and openers[1:]:
        return own  # To close the wrong case is worse than to close none.
    placed = [each for each in (waiting[:1] or recent) if _signals(each).places]
    placed = placed[:1] if pleas else placed
    places = own.places or (_signals(placed[0]).places if placed and _agree(placed) else ())
    return replace(own, places=places, follows=pleas[0].id if pleas else "")


def _signals(post: Post) -> Signals:
    return post.signals or Signals()


def _is_recent(earlier: Post, post: Post) -> bool:
    events = {column_key(each.event) for each in (earlier, post)} - {""}
    return len(events) < 2 and not (
        post.time and earlier.time and post.time - earlier.time > RECENT
    )


def _continues(post: Post, plea: Post) -> bool:
    own, its = _signals(post), _signals(plea)
    if own.request and own.needs and its.needs and not {*own.needs} & {*its.needs}:
        # A call for something else may be for other people, unless it comes as an afterthought.
        later = post.time and plea.time and post.time - plea.time > AFTERTHOUGHT
        return not (later or (own.places and its.places))
    if not own.places or own.resolved or own.request:
        return True
    named = sum(len(name_key(place.name)) for place in own.places)
    return named >= ONLY_AN_ADDRESS * len(name_key(post.text))


def _agree(posts: Sequence[Post]) -> bool:
    return not any(_elsewhere(one, other) for at, one in enumerate(posts) for other in posts[:at])


def _elsewhere(one: Post, other: Post) -> bool:
    """Whether two posts are about different places, as far as both name any."""
    mine, theirs = _signals(one).places, _signals(other).places
    points = [place.point for each in (one, other) if (place := each.place) and place.point]
    if len(points) == 2:
        return bool(kilometres(points[:1], points[1:])[0, 0] > SAME_SPOT_KM)
    if not (mine and theirs):
        return False
    keys = [{name_key(place.name) for place in places} for places in (mine, theirs)]
    if not (keys[0] <= keys[1] or keys[1] <= keys[0]):
        return True
    doors = [
        {door for place in mine for door in _numbers_at(place.name, each.text)}
        for each in (one, other)
    ]
    return all(doors) and doors[0].isdisjoint(doors[1])


def _numbers_at(name: str, text: str) -> list[str]:
    """The house numbers before or after a street's name."""
    street = re.escape(name)
    return re.findall(rf"(?i)\d+(?=\w?,? {street})|(?<={street} )\d+", text)
