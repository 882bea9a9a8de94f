"""Reading posts from a user's file, or from a folder in the CrisisMMD layout."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from deixis.core.errors import UserError
from deixis.core.glimpses import Glimpse
from deixis.core.post import CATEGORIES, MAX_NAME, Label, Post
from deixis.core.rows import PLACEHOLDER, Row, as_text, column_key
from deixis.core.tables import JSON, UNREADABLE, LeftOut, OnError, logged, read_table
from deixis.core.times import AmbiguousDate, Order, orders_in, parse_time
from deixis.memory.post_ids import joined, same_post, under_own_id, with_id
from deixis.memory.post_readers.base import PostReader


def _names(names: str) -> list[str]:
    return names.split()


COLUMNS = {
    "id": _names("tweet_id post_id status_id message_id id_str id report_id msg_id"),
    "author": _names(
        "author.username author.handle author.screen_name author.name author user.screen_name "
        "user.username username screen_name handle user author_id user_id account.acct "
        "account.username account sender posted_by poster reporter from_user from by name"
    ),
    "time": _names(
        "created_at timestamp datetime posted_at published_at created_utc created_time "
        "timestamp_ms created posted published sent_at sent received date_posted date_created "
        "post_date tweet_time time_utc date_utc when time"
    ),
    "date": _names("day"),
    "text": _names(
        "full_text extended_tweet.full_text text tweet_text post_text message_text tweet message "
        "content raw_content body post caption comment report description"
    ),
    "images": _names(
        "image image_path image_paths image_file image_files pictures picture picture_path photos "
        "photo photo_path img media media_path attachments attachment filename file"
    ),
    "event": _names("event_name disaster disaster_name crisis incident emergency"),
    "category": _names("label_text humanitarian class_label label"),
}
"""Each field's usual column names. Letter case, spaces and punctuation don't count."""
_READ = COLUMNS | {
    "id": ["id", *COLUMNS["id"]],
    "author": ["author", *COLUMNS["author"]],
    "text": ["text"],
    "feed": [],
}
"""For the records of a `PostReader`, whose own choice of each field comes first."""

SUFFIXES = (".csv", ".tsv", ".txt", *JSON, ".xlsx", ".xlsm", ".xml", ".zip", ".js", *UNREADABLE)
"""Of the files that may hold posts. The table reader has a sentence for the last few."""
ASK_ORDER = "pass --day-first, --month-first or --year-first"

# CrisisMMD's eight categories, as its own five-class task merges them.
MERGED = {column_key(name): name for name in CATEGORIES} | {
    "injuredordeadpeople": "affected_individuals",
    "missingorfoundpeople": "affected_individuals",
    "vehicledamage": "infrastructure_and_utility_damage",
    "notrelevantorcantjudge": "not_humanitarian",
}


@dataclass(frozen=True)
class PostFile:
    """Iterate over it to stream the posts. Rows that share an id are one post's pictures."""

    path: Path
    mapping: Mapping[str, str] | None = None
    """The file's names for fields. With any, it is read as a plain table."""
    date_order: Order | None = None
    """How to read 01/02/24. By default, as the file's other dates show."""
    on_error: OnError | None = None
    """Hears of each bad row, which is left out. By default the first one ends the reading."""
    on_warning: OnError = logged
    """Hears of each picture, time and sheet that is left out while the rest is kept."""
    locate: Callable[[str], Path | None] | None = None
    """Finds a picture by its name in the table, for a table that must not reach other files."""
    source: str = ""
    """Names the feed that the posts are from. By default, the file's name."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "path", Path(self.path))

    def __iter__(self) -> Iterator[Post]:
        """Only neighbouring rows are joined here. `read` and a store join the rest."""
        held: Post | None = None
        for row in self._rows(self.on_error, self.on_warning):
            try:
                post = self._post(row)
            except AmbiguousDate as error:
                doubt = str(error).rpartition(": ")[0]
                raise row.error(f"{doubt}, and no other date settles it: {ASK_ORDER}") from None
            except UserError as error:
                self._report(error if str(error).startswith(row.place) else row.error(str(error)))
                continue
            if held and held.id == post.id and same_post(held, post):
                held = _with_pictures(held, post)
                continue
            if held:
                yield held
            held = post
        if held:
            yield held

    def read(self) -> list[Post]:
        """Every post once, in the file's order."""
        posts: dict[str, Post] = {}
        for post in self:
            try:
                post = under_own_id(post, posts)
            except UserError as taken:
                self._report(taken)
            else:
                posts[post.id] = _with_pictures(posts.get(post.id, post), post)
        return list(posts.values())

    def unread(self) -> str | None:
        """A hint, if the file has no known author or time column but has other columns."""
        row = None if self._export else next(self._rows(_ignore, _ignore), None)
        if row is None or not row.extra or "image_id" in row.extra:
            return None
        known = {"time" if name == "date" else name for name in row.cells}
        if not (lacking := [name for name in ("author", "time") if name not in known]):
            return None
        return (
            f"{row.path} has no known {' or '.join(lacking)} column. If it is one of "
            f"{', '.join(list(row.extra)[:20])}, run again with --column {lacking[0]}=NAME."
        )

    def _report(self, error: UserError) -> None:
        if not self.on_error:
            raise error
        self.on_error(error)

    def _rows(self, on_error: OnError | None, on_warning: OnError) -> Iterator[Row]:
        files, required = [self.path], [("text", "images")]
        if self._export:
            reader, glimpse = self._export
            records = reader.records(glimpse, on_warning)
            yield from read_table(self.path, _READ, required, None, on_error, records=records)
            return
        if self.path.is_dir():
            folders = ("annotations", ".", "crisismmd_datasplit_agreed_label")
            found = (sorted((self.path / folder).glob("[!.]*.tsv")) for folder in folders)
            if not (files := next(filter(None, found), [])):
                raise UserError(f"{self.path} is not in the CrisisMMD layout: name a file in it.")
        for file in files:
            yield from read_table(file, COLUMNS, required, self.mapping, on_error, on_warning)

    @cached_property
    def _export(self) -> tuple[PostReader, Glimpse] | None:
        """The reader for a file that some known system wrote."""
        if self.mapping or not self.path.is_file() or self.path.suffix.lower() in UNREADABLE:
            return None
        reader = PostReader.suiting(glimpse := Glimpse.of(self.path))
        if not reader and self.path.suffix.lower() in (".zip", ".xml", ".js"):
            raise UserError(f"{self.path} is no export that deixis knows: give a table of posts.")
        return (reader, glimpse) if reader else None

    def _post(self, row: Row) -> Post:
        if isinstance(account := row.cells.get("author"), dict):
            row.cells["author"] = account.get("id_str") or account.get("id")
        id, text = row.id("id"), row.text("text")
        author, event, time = row.id("author"), row.given("event"), None
        extra = {k: v for k, v in row.extra.items() if not PLACEHOLDER.fullmatch(as_text(v))}
        try:
            time = self._time(row)
        except AmbiguousDate:
            raise
        except UserError as error:
            extra["time as written"] = self._time_text(row)
            problem = f"{str(error).rstrip('.')}; the post is read without its time"
            self.on_warning(LeftOut(str(row.error(problem)), "times"))
        if "image_id" in row.extra and not author and (known := self._crisismmd_authors.get(id)):
            author, time = known.id("author"), self._time(known)
        if not event and row.path.stem.endswith("_final_data"):
            event = row.path.stem.removesuffix("_final_data")
        images, problems = list[Path | bytes](), []
        for name in self._picture_names(row):
            if isinstance(name, bytes):
                images.append(name)
            elif path := self._find(name, row):
                images.append(path)
            elif "://" in name:
                problems.append(f"the picture {name[:200]} is a link, and no link is fetched")
            else:
                problems.append(f"there is no picture file {name[:200]}")
        if text in ("nan", "NaN", "NULL"):
            text = ""
        if not text and not images:
            raise row.error(problems[0] if problems else "it has neither text nor a picture")
        for problem in problems:
            left_out = row.error(f"{problem}; the post is read without it")
            self.on_warning(LeftOut(str(left_out), "pictures"))
        if problems:
            extra["pictures as written"] = row.text("images")
        label = None
        if category := MERGED.get(column_key(row.given("category"))):
            informative = category != "not_humanitarian"
            label = Label(category=category, informative=informative, source="file")
        else:
            extra["category as written"] = row.given("category")
        source = self.source or self.path.absolute().name
        part = row.sheet or row.text("feed")
        post = Post(
            id=id,
            author=author,
            time=time,
            text=text,
            images=tuple(images),
            event=event,
            source=f"{source}/{part}"[-MAX_NAME:] if part else source,
            extra=extra,
            label=label,
            origin=row.place,
        )
        return with_id(self._export[0].finished(post) if self._export else post)

    def _picture_names(self, row: Row) -> Sequence[str | bytes]:
        if isinstance(given := row.cells.get("images"), list) and bytes in map(type, given):
            return given  # Those in a zip file.
        names = row.items("images")
        if len(names) == 1 and not self._find(names[0], row):
            return re.split(r"(?i)(?:(?<=\.\w{3})|(?<=\.\w{4}))(?:\s*,\s*|\s+)", names[0])
        return names

    def _find(self, name: str, row: Row) -> Path | None:
        if self.locate:
            return self.locate(name)
        # CrisisMMD's paths start from the folder above its tables.
        folder = row.path.absolute().parent
        for base in (folder, folder.parent, Path.cwd()):
            path = base / name.replace("\\", "/")
            if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a name too long.)
                return path
        return None

    @staticmethod
    def _time_text(row: Row) -> str:
        time, day = row.given("time"), row.given("date")
        if day and re.fullmatch(r"(?i)\d\d?[:.]\d\d[\d:.]*\s*([ap]m)?\s*[\w+:-]{0,9}", time):
            return f"{day.removesuffix(' 00:00:00')} {time}"
        return time or day

    def _time(self, row: Row) -> datetime | None:
        if not (text := self._time_text(row)):
            return None
        try:
            return parse_time(text, [self.date_order] if self.date_order else ())
        except AmbiguousDate:
            return parse_time(text, self._date_orders)

    @cached_property
    def _date_orders(self) -> set[Order]:
        return orders_in(map(self._time_text, self._rows(_ignore, _ignore)))

    @cached_property
    def _crisismmd_authors(self) -> dict[str, Row]:
        near = [folder / "authors.csv" for folder in (self.path, *self.path.absolute().parents[:2])]
        found = (each for each in near if each.is_file())
        file = self.locate("authors.csv") if self.locate else next(found, None)
        rows = read_table(file, COLUMNS, ["id", "author"]) if file else ()
        return {row.id("id"): row for row in rows}


def _with_pictures(first: Post, later: Post) -> Post:
    return replace(
        joined(first, later), images=tuple(dict.fromkeys([*first.images, *later.images]))
    )


def _ignore(problem: UserError) -> None:
    """For a second reading of a file, whose problems the first has reported."""
