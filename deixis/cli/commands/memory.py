"""`deixis memory`: the store of posts."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from deixis.cli.desk_parts import Parts, as_time, executor_in, note, store_in
from deixis.cli.post_options import post_file_options
from deixis.configs.command_line import Options, common_options
from deixis.core.errors import SetupError, UserError

if TYPE_CHECKING:
    from deixis.core.execution import Executor
    from deixis.core.post import Post
    from deixis.memory.store import Added, Store

FILE = click.Path(exists=True, path_type=Path)
SHOWN_WARNINGS = 10


@click.group()
def command() -> None:
    """Keep posts, search them, and forget their authors."""


def _line(post: "Post", repeats: tuple[str, ...] = ()) -> str:
    from deixis.agents.crisis.replies import cited

    return cited(post, repeats, length=1000)


@command.command()
@click.argument("posts", type=FILE, nargs=-1)
@click.option("--event", default="", help="The event of the posts that name none.")
@click.option(
    "--watch",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Keep running, and import and triage each file that arrives in this folder.",
)
@post_file_options
@common_options
def add(options: Options, posts: tuple[Path, ...], folder: Path | None, **reading: Any) -> None:
    """Import tables, the exports of messengers, networks and surveys, or a CrisisMMD folder.

    Bad rows are reported by line, and the good ones are kept. Importing twice adds nothing.
    """
    from deixis.memory.watching import arrivals

    if not folder:
        if not posts:
            raise click.UsageError("Give some files, or --watch FOLDER.")
        with options.configure() as config:
            store, executor = store_in(config), executor_in(config)
        store.expire()
        _import(options, store, executor, posts, **reading)
        return
    parts = Parts.of(options)
    note(f"Watching {folder} (Ctrl-C stops it).")
    with suppress(KeyboardInterrupt):
        for at, arrived in enumerate(chain([posts], arrivals(folder, parts.store))):
            for path in arrived:
                try:
                    note(f"Reading {path}.")
                    _import(options, parts.store, parts.executor, [path], **reading)
                except SetupError:
                    raise
                except (UserError, OSError) as error:
                    note(error)
            if arrived or not at % 3600:
                parts.store.expire()
                parts.triage()


def _import(
    options: Options,
    store: "Store",
    executor: "Executor",
    posts: Sequence[Path],
    event: str,
    **reading: Any,
) -> None:
    from dataclasses import replace

    from deixis.core.progress import progress
    from deixis.core.tables import LeftOut
    from deixis.memory.post_files import PostFile

    counts = dict.fromkeys(["skipped", "missing_pictures", "missing_times", "missing_sheets"], 0)

    def skip(error: UserError) -> None:
        counts["skipped"] += 1
        note(error)

    def warn(error: UserError) -> None:
        key = f"missing_{error.what if isinstance(error, LeftOut) else 'pictures'}"
        counts[key] += 1
        if counts[key] <= SHOWN_WARNINGS:
            note(error)

    def acknowledge(total: "Added") -> None:
        bar.update(total.added + total.known - bar.n)
        for errors, report in ((total.problems, skip), (total.warnings, warn)):
            while errors:
                report(errors.pop(0))

    files = [PostFile(path, on_error=skip, on_warning=warn, **reading) for path in posts]
    for hint in filter(None, (file.unread() for file in files)):
        note(hint)
    read = (post for file in files for post in file)
    with progress(None, "Stored") as bar:
        named = (replace(post, event=event) if event and not post.event else post for post in read)
        total = store.add(named, executor, acknowledge)
    report = {"added": total.added, "known": total.known, **counts}
    words = ["Posts added", "Already in the store", "Rows skipped", "Pictures left out"]
    words += ["Posts kept without their time", "Sheets not read"]
    if total.expired:
        report["expired"] = total.expired
        words.append("Left out as older than store.keep_days")
    said = [f"{word}: {n:,}." for word, n in zip(words, report.values(), strict=True) if n]
    options.emit(report, " ".join(said) or "The file has no posts.")
    if counts["skipped"] and not total.added + total.known:
        raise UserError("No row could be imported.")


@command.command()
@click.argument("text", nargs=-1)
@click.option("--picture", "--image", type=FILE, help="Find posts with a picture like this one.")
@click.option("--author", help="Only this author's posts.")
@click.option("--event", help="Only this event's posts.")
@click.option("--category", help="Only this category. Posts with no label are triaged first.")
@click.option("--since", "--after", metavar="TIME", callback=as_time, help="At this time or later.")
@click.option("--before", metavar="TIME", callback=as_time, help="Earlier than this time.")
@click.option("--limit", type=click.IntRange(1, 1000), default=10, show_default=True)
@common_options
def search(
    options: Options,
    text: tuple[str, ...],
    picture: Path | None,
    limit: int,
    category: str | None,
    event: str | None,
    **conditions: Any,
) -> None:
    """Find posts by meaning or by picture, best first. Retweets and copies count as one."""
    from deixis.agents.crisis.names import category_named, event_named
    from deixis.graphs.triage_many import untriaged
    from deixis.memory.store import Filter

    if parts := Parts.of(options) if category else None:
        store, category = (
            parts.store,
            category_named(category or "", parts.graph.classifier.categories),
        )
    else:
        with options.configure() as config:
            store = store_in(config)
    event = event_named(event, store.counts("event")) if event else None
    where = Filter(category=category, event=event, **conditions)
    if parts:
        parts.triage(untriaged(store, where))
    hits = store.search(" ".join(text), picture, where, limit)
    for hit in hits:
        options.emit(hit.summary(), _line(hit.post, hit.duplicates))
    if not hits:
        note("No post fits." if store.count() else "The store is empty: run deixis memory add.")


@command.command()
@click.argument("author")
@click.option("--before", metavar="TIME", callback=as_time, help="Only posts earlier than this.")
@click.option("--limit", type=click.IntRange(min=1), help="Only the latest so many.")
@common_options
def history(options: Options, author: str, before: datetime | None, limit: int | None) -> None:
    """An author's posts, oldest first."""
    with options.configure() as config:
        store = store_in(config)
    posts = store.history(author, before, limit)
    for post in posts:
        options.emit(post.summary(), _line(post))
    if not posts:
        note(f'The store has no post by "{author}"{" before that time" if before else ""}.')


@command.command()
@click.argument("author")
@common_options
def forget(options: Options, author: str) -> None:
    """Erase an author's posts, and retweets of them, from the store, caches and conversations."""
    with options.configure() as config:
        store = store_in(config)
    _erased(options, store, store.forget(author), f'There is no author "{author}"')


@command.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--expired", is_flag=True, help="Those that are older than store.keep_days.")
@common_options
def erase(options: Options, ids: tuple[str, ...], expired: bool) -> None:
    """Erase some posts from the store, caches and conversations."""
    if bool(ids) == expired:
        raise click.UsageError("Give some posts' ids, or else --expired.")
    with options.configure() as config:
        store = store_in(config)
    for id in set(ids) - {post.id for post in store.get(ids)}:
        raise UserError(f'The store has no post "{id}": nothing was erased.')
    _erased(options, store, store.expire() if expired else store.erase(ids), "No post is too old")


def _erased(options: Options, store: "Store", erased: list[str], otherwise: str) -> None:
    from deixis.memory.store import Forgotten

    erased = erased if isinstance(erased, Forgotten) else Forgotten(erased)
    counts = {"forgotten": len(erased), **vars(erased)}
    words = ("Posts erased", "Pasted posts erased", "Turns erased", "Conversations changed")
    said = [f"{word}: {n:,}." for word, n in zip(words, counts.values(), strict=True) if n]
    options.emit(counts, " ".join(said) or f"{otherwise}: nothing was erased.")
    if erased and getattr(store, "chroma", None):
        note(
            "A Chroma server leaves deleted vectors on its disk: stop it, empty its folder and "
            "start it again. The index rebuilds itself."
        )


@command.command()
@common_options
def stats(options: Options) -> None:
    """Count the posts, authors, pictures and labels."""
    with options.configure() as config:
        store = store_in(config)
    counts = store.stats()
    options.emit(counts, "\n".join(f"{name}: {count:,}" for name, count in counts.items()))


@command.command()
@common_options
def reindex(options: Options) -> None:
    """Build the index anew, embedding every post again if the embedder has changed."""
    with options.configure() as config:
        store, executor = store_in(config), executor_in(config)
    count = store.reindex(executor)
    options.emit({"posts": count}, f"Posts indexed: {count:,}.")


@command.command()
@click.option("--again", is_flag=True, help="Also redo what triage did before.")
@common_options
def triage(options: Options, again: bool) -> None:
    """Triage the stored posts that wait for it. A stopped run resumes."""
    from deixis.memory.store import Filter

    parts = Parts.of(options)
    store = parts.store
    count = parts.triage(store.posts(oldest_first=True) if again else None, again)
    unsure, failed = (store.count(Filter(status=status)) for status in ("unsure", ""))
    options.emit(
        {"triaged": count, "unsure": unsure, "unlabelled": failed},
        f"Posts triaged: {count:,}. Unsure: {unsure:,}. Still without a label: {failed:,}.",
    )


@command.command()
@click.argument("id")
@click.argument("category")
@common_options
def correct(options: Options, id: str, category: str) -> None:
    """Give a post a person's label, which triage never replaces and can learn from."""
    from deixis.agents.crisis.names import category_named
    from deixis.core.case import account_name

    store, graph, _ = Parts.of(options)
    label = graph.classifier.label_for(category_named(category, graph.classifier.categories))
    store.cases.change(id, account_name(), label=label)
    [post] = store.get([id])
    options.emit(post.summary(), _line(post))
