"""X, Bluesky and Mastodon, as their APIs and archives give them."""

import html
import json
import re
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

from markupsafe import Markup

from deixis.core import cells
from deixis.core.cells import Unreadable
from deixis.core.errors import UserError
from deixis.core.glimpses import Glimpse, dig, items
from deixis.core.rows import as_text
from deixis.core.tables import OnError
from deixis.memory.post_readers.base import PostReader, Record, Records


class _Network(PostReader):
    def records(self, file: Glimpse, on_warning: OnError) -> Records:
        for line, value in self._values(file):
            if isinstance(value, dict):
                yield from ((line, record) for record in self._posts(value))
            else:
                yield (
                    line,
                    value
                    if isinstance(value, Unreadable)
                    else Unreadable("expected an object, in braces"),
                )

    def _values(self, file: Glimpse) -> Iterator[tuple[int, Any]]:
        return cells.records(file.path)

    @abstractmethod
    def _posts(self, value: Record) -> Iterator[Record]:
        """Those in a page of results, or the one that a value is."""


def _plain(record: Record, *read: str) -> Record:
    """A record's simple values, such as a researcher's own columns, less those that are `read`."""
    return {
        k: v
        for k, v in record.items()
        if k not in read and (k in ("image", "images") or not isinstance(v, dict | list))
    }


class X(_Network):
    """Versions 1.1 and 2 of the API, a page or a post to a line, and an archive's tweets.js."""

    def recognises(self, file: Glimpse) -> bool:
        marks = "note_tweet|edit_history_tweet_ids|conversation_id|includes|public_metrics"
        return file.is_json and (
            file.has("author_id", "text", marks)
            or file.has("edit_history_tweet_ids")
            or file.has("data", "author_id", "text")
            or file.has("id_str", "full_text|text")
        )

    def _values(self, file: Glimpse) -> Iterator[tuple[int, Any]]:
        if not file.text.startswith("window."):
            return super()._values(file)
        try:
            return (
                (1, each) for each in json.loads("".join(cells.lines(file.path)).partition("=")[2])
            )
        except (ValueError, TypeError, RecursionError):
            raise UserError(f"{file.path} is not a whole archive of posts.") from None

    def _posts(self, value: Record) -> Iterator[Record]:
        included = {
            kind: {as_text(each.get("id")): each for each in items(value, "includes", kind)}
            for kind in ("users", "tweets", "places")
        }
        one = next(
            (value[key] for key in ("data", "tweet") if isinstance(value.get(key), dict)), value
        )
        empty = "meta" in value and "text" not in one
        for post in items(value, "data") or items(value, "statuses") or [one] * (not empty):
            geo = post.get("geo")
            point = dig(geo, "coordinates", "coordinates") or dig(
                post, "coordinates", "coordinates"
            )
            place = (
                included["places"].get(as_text(dig(geo, "place_id"))) or post.get("place") or geo
            )
            yield _plain(post, "full_text", "id_str") | {
                "id": post.get("id_str") or post.get("id"),
                "author": self._author(post, included),
                "text": html.unescape(self._text(post, included)),
                "latitude": dig(point, 1),
                "longitude": dig(point, 0),
                "location": dig(place, "full_name") or post.get("location"),
            }

    @staticmethod
    def _author(post: Record, included: dict[str, dict[str, Record]]) -> Any:
        account = (
            post.get("author")
            or post.get("user")
            or included["users"].get(as_text(post.get("author_id")))
        )
        named = (dig(account, key) for key in ("username", "screen_name", "id_str", "id"))
        return next(
            filter(None, named), account if isinstance(account, str) else post.get("author_id")
        )

    def _text(self, post: Record, included: dict[str, dict[str, Record]]) -> str:
        """The whole of it: X cuts long posts and retweets short."""
        repeated = [
            each for each in items(post, "referenced_tweets") if each.get("type") == "retweeted"
        ]
        original = post.get("retweeted_status") or next(
            (included["tweets"].get(as_text(e.get("id")), e) for e in repeated), None
        )
        whole, mark = _longest(original), re.match(r"RT @\w+: ", _longest(post))
        return mark[0] + whole if whole and mark else _longest(post)


def _longest(post: Any) -> str:
    paths = (("note_tweet", "text"), ("extended_tweet", "full_text"), ("full_text",), ("text",))
    return next(filter(None, (as_text(dig(post, *path)) for path in paths)), "")


class Bluesky(_Network):
    """A feed, a search, a list of records, or Jetstream's events."""

    def recognises(self, file: Glimpse) -> bool:
        return (
            file.is_json
            and file.has("createdAt", "record|value")
            and ("app.bsky.feed.post" in file.text)
        )

    def _posts(self, value: Record) -> Iterator[Record]:
        for each in (
            items(value, "feed") or items(value, "posts") or items(value, "records") or [value]
        ):
            post = each.get("post", each)
            record = dig(post, "record") or dig(post, "value") or dig(post, "commit", "record")
            if dig(record, "text") is None:  # A like, a follow, or the empty last page.
                continue
            uri = (
                as_text(post.get("uri"))
                or f"at://{post.get('did')}/app.bsky.feed.post/{dig(post, 'commit', 'rkey')}"
            )
            described = (as_text(image.get("alt")) for image in items(record, "embed", "images"))
            yield {
                "id": uri,
                "author": dig(post, "author", "handle")
                or uri.removeprefix("at://").partition("/")[0],
                "created_at": record.get("createdAt"),
                "text": record["text"] or "\n".join(described),
            }


class Mastodon(_Network):
    """Statuses from the API, or an archive's outbox.json."""

    def recognises(self, file: Glimpse) -> bool:
        return file.is_json and (file.has("content", "account", "acct") or file.has("orderedItems"))

    def _posts(self, value: Record) -> Iterator[Record]:
        for each in items(value, "statuses") or items(value, "orderedItems") or [value]:
            status = each.get("reblog") or each.get("object") or each
            if not isinstance(status, dict):  # An archive's boost is only a link.
                continue
            # A line break or a paragraph's end is all of the markup that means anything.
            lines = re.split(r"(?i)<br\s*/?>|</p>", as_text(status.get("content")))
            said = [
                as_text(status.get("spoiler_text") or status.get("summary")),
                *(Markup(line).striptags() for line in lines),
            ]
            described = (
                as_text(media.get("description")) for media in items(status, "media_attachments")
            )
            text = "\n".join(filter(None, said)) or "\n".join(described)
            booster = (
                f"RT @{as_text(dig(status, 'account', 'username'))}: " if each.get("reblog") else ""
            )
            yield {
                "id": each.get("id"),
                "author": dig(each, "account", "acct") or each.get("actor"),
                "created_at": each.get("created_at") or each.get("published"),
                "text": booster + text,
                "url": status.get("url"),
            }
