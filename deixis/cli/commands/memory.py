"""`deixis memory`: the store of posts."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from deixis.cli.post_options import post_file_options
from deixis.configs.command_line import Options, common_options
from deixis.core.errors import UserError
from deixis.core.text import printable

if TYPE_CHECKING:
    from deixis.configs.config import Config
    from deixis.core.post import Post
    from deixis.memory.store import Added, Filter, Store

FILE = click.Path(exists=True, path_type=Path)
SHOWN_WARNINGS = 10


@click.group()
def command() -> None:
    """Keep posts, search them, and forget their authors."""


def _store(config: "Config") -> "Store":
    from deixis.memory.store import Store

    return config.part("store", Store, "sql")


def _executor(config: "Config") -> Any:
    from deixis.core.execution import Executor

    return config.part("executor", Executor, "local")


def _triage(config: "Config") -> Any:
    from deixis.graphs.triage import Triage

    return config.part("graph", Triage, "triage")


def _label(store: "Store", where: "Filter", graph: Any, executor: Any) -> int:
    from deixis.agents.crisis.labelling import label_posts
    from deixis.graphs.triage_many import triage_posts

    return label_posts(store, store.posts(where), partial(triage_posts, graph, executor=executor))


def _time(ctx: click.Context, param: click.Parameter, text: str | None) -> datetime | None:
    from deixis.core.times import parse_time

    return None if text is None else parse_time(text)


def _note(message: object) -> None:
    click.echo(printable(str(message)), err=True)


def _line(post: "Post", repeats: tuple[str, ...] = ()) -> str:
    from deixis.agents.crisis.replies import cited

    return cited(post, repeats, length=1000)


@command.command()
@click.argument("posts", type=FILE, nargs=-1, required=True)
@click.option("--event", default="", help="The event of the posts that name none.")
@post_file_options
@common_options
def add(options: Options, posts: tuple[Path, ...], event: str, **reading: Any) -> None:
    """Import CSV, TSV, JSONL, JSON or Excel files, or a CrisisMMD folder.

    Bad rows are reported by line, and the good ones are kept. Importing twice adds nothing.
    """
    from dataclasses import replace

    from deixis.core.progress import progress
    from deixis.core.tables import LeftOut
    from deixis.memory.post_files import PostFile

    with options.configure() as config:
        store, executor = _store(config), _executor(config)
    counts = dict.fromkeys(["skipped", "missing_pictures", "missing_times", "missing_sheets"], 0)

    def skip(error: UserError) -> None:
        counts["skipped"] += 1
        _note(error)

    def warn(error: UserError) -> None:
        key = f"missing_{error.what if isinstance(error, LeftOut) else 'pictures'}"
        counts[key] += 1
        if counts[key] <= SHOWN_WARNINGS:
            _note(error)

    def acknowledge(total: "Added") -> None:
        bar.update(total.added + total.known - bar.n)
        for errors, report in ((total.problems, skip), (total.warnings, warn)):
            while errors:
                report(errors.pop(0))

    files = [PostFile(path, on_error=skip, on_warning=warn, **reading) for path in posts]
    for hint in filter(None, (file.unread() for file in files)):
        _note(hint)
    read = (post for file in files for post in file)
    with progress(None, "Stored") as bar:
        named = (replace(post, event=event) if event and not post.event else post for post in read)
        total = store.add(named, executor, acknowledge)
    report = {"added": total.added, "known": total.known, **counts}
    words = ["Posts added", "Already in the store", "Rows skipped", "Pictures left out"]
    words += ["Posts kept without their time", "Sheets not read"]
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
@click.option("--since", "--after", metavar="TIME", callback=_time, help="At this time or later.")
@click.option("--before", metavar="TIME", callback=_time, help="Earlier than this time.")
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
    from deixis.agents.crisis.labelling import unlabelled
    from deixis.agents.crisis.names import category_named, event_named
    from deixis.memory.store import Filter

    with options.configure() as config:
        store = _store(config)
        triage, executor = (_triage(config), _executor(config)) if category else (None, None)
    if category and triage:
        category = category_named(category, triage.classifier.categories)
    event = event_named(event, store.counts("event")) if event else None
    where = Filter(category=category, event=event, **conditions)
    if category:
        _label(store, unlabelled(where), triage, executor)
    hits = store.search(" ".join(text), picture, where, limit)
    for hit in hits:
        options.emit(hit.summary(), _line(hit.post, hit.duplicates))
    if not hits:
        _note("No post fits." if store.count() else "The store is empty: run deixis memory add.")


@command.command()
@click.argument("author")
@click.option("--before", metavar="TIME", callback=_time, help="Only posts earlier than this.")
@click.option("--limit", type=click.IntRange(min=1), help="Only the latest so many.")
@common_options
def history(options: Options, author: str, before: datetime | None, limit: int | None) -> None:
    """An author's posts, oldest first."""
    with options.configure() as config:
        store = _store(config)
    posts = store.history(author, before, limit)
    for post in posts:
        options.emit(post.summary(), _line(post))
    if not posts:
        _note(f'The store has no post by "{author}"{" before that time" if before else ""}.')


@command.command()
@click.argument("author")
@common_options
def forget(options: Options, author: str) -> None:
    """Erase an author's posts, and retweets of them, from the store, caches and conversations."""
    from deixis.memory.store import Forgotten

    with options.configure() as config:
        store = _store(config)
    erased = store.forget(author)
    erased = erased if isinstance(erased, Forgotten) else Forgotten(erased)
    counts = {"forgotten": len(erased), **vars(erased)}
    words = ("Posts erased", "Pasted posts erased", "Turns erased", "Conversations changed")
    said = [f"{word}: {n:,}." for word, n in zip(words, counts.values(), strict=True) if n]
    options.emit(counts, " ".join(said) or f'There is no author "{author}": nothing was erased.')
    if erased and getattr(store, "chroma", None):
        _note(
            "A Chroma server leaves deleted vectors on its disk: stop it, empty its folder and "
            "start it again. The index rebuilds itself."
        )


@command.command()
@common_options
def stats(options: Options) -> None:
    """Count the posts, authors, pictures and labels."""
    with options.configure() as config:
        store = _store(config)
    counts = store.stats()
    options.emit(counts, "\n".join(f"{name}: {count:,}" for name, count in counts.items()))


@command.command()
@common_options
def reindex(options: Options) -> None:
    """Build the index anew, embedding every post again if the embedder has changed."""
    with options.configure() as config:
        store, executor = _store(config), _executor(config)
    count = store.reindex(executor)
    options.emit({"posts": count}, f"Posts indexed: {count:,}.")


@command.command()
@click.option("--again", is_flag=True, help="Also redo the labels that triage gave before.")
@common_options
def triage(options: Options, again: bool) -> None:
    """Label the stored posts that have no label. A stopped run resumes."""
    from deixis.memory.store import Filter

    with options.configure() as config:
        store, graph, executor = _store(config), _triage(config), _executor(config)
    filters = [Filter(source="triage")] * again + [Filter(status="")]
    count = sum(_label(store, where, graph, executor) for where in filters)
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
    """Give a post a person's label, which triage never replaces and `deixis train` learns from."""
    from deixis.agents.crisis.names import category_named

    with options.configure() as config:
        store, classifier = _store(config), _triage(config).classifier
    category = category_named(category, classifier.categories)
    post = store.correct(id, category, category not in classifier.uninformative_categories)
    options.emit(post.summary(), _line(post))
