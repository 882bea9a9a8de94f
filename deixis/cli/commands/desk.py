"""`deixis desk`: working through the store's cases."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from deixis.cli.desk_parts import Parts, as_time, note
from deixis.configs.command_line import Command, Options, common_options
from deixis.core.errors import UserError

if TYPE_CHECKING:
    from deixis.core.case import Case, Change
    from deixis.memory.store import Filter

STATES = ["open", "new", "assigned", "done", "rejected"]
by_option = click.option(
    "--by", metavar="NAME", help="Who makes the change.  [default: your account]"
)


@click.group()
def command() -> None:
    """Work through the calls for help in the store. Posts that wait are triaged first."""


def filter_options(command: Command) -> Command:
    for option in (
        click.option("--before", metavar="TIME", callback=as_time, help="Earlier than this time."),
        click.option("--since", metavar="TIME", callback=as_time, help="At this time or later."),
        click.option("--words", help="In the id, author, text or further columns, in any order."),
        *(click.option(f"--{name}") for name in ("event", "assignee", "language", "place", "need")),
        click.option("--state", type=click.Choice(STATES, case_sensitive=False)),
    ):
        command = option(command)
    return command


def _ready(options: Options, **conditions: Any) -> tuple[Parts, "Filter"]:
    from deixis.agents.crisis.names import event_named, need_named
    from deixis.language.languages import language_called
    from deixis.memory.store import Filter

    parts, where = Parts.of(options), Filter(**conditions)
    parts.store.expire()
    parts.triage()
    return parts, replace(
        where,
        event=where.event and event_named(where.event, parts.store.counts("event")),
        need=where.need and need_named(where.need, parts.graph.needs),
        language=where.language and (language_called(where.language) or where.language),
    )


def _lines(case: "Case") -> str:
    from deixis.agents.crisis.replies import cited, inert, standing

    about = [f"{case.urgency:.2f}", standing(case.posts[0].handling), ", ".join(case.needs)]
    about.append(inert("; ".join(place.name for place in case.places)))
    bare = (
        replace(post, label=None, handling=replace(post.handling, state="")) for post in case.posts
    )
    return "\n  ".join([" | ".join(filter(None, about)), *(cited(p, length=1000) for p in bare)])


def _said(change: "Change") -> str:
    from deixis.agents.crisis.replies import cite, when

    what = f"{cite([change.post])} {change.described()}"
    return f"Change {change.number}, {when(change.time)}, by {change.who}: {what}."


@command.command(name="list")
@filter_options
@click.option("--limit", type=click.IntRange(min=1), default=20, show_default=True)
@common_options
def list_cases(options: Options, limit: int, state: str | None, **conditions: Any) -> None:
    """Cases, most urgent first. By default, the open ones."""
    parts, where = _ready(options, state=state or "open", **conditions)
    for case in parts.store.cases.queue(where, limit):
        options.emit(case.summary(), _lines(case))
    note(f"Cases: {parts.store.cases.count(where):,}.")


@command.command()
@filter_options
@common_options
def counts(options: Options, **conditions: Any) -> None:
    """Count cases by state, and the open ones by need, place and language."""
    parts, where = _ready(options, **conditions)
    book, waiting = parts.store.cases, replace(where, state=where.state or "open")
    found = {"state": book.counts("state", where)}
    found |= {"need": book.counts("need", waiting), "place": book.counts("place", waiting)}
    found |= {"language": book.counts("language", waiting)}
    lines = [
        f"{by}: {', '.join(f'{k} {n:,}' for k, n in own.items()) or 'none'}"
        for by, own in found.items()
    ]
    options.emit(found, "\n".join(lines))


@command.command()
@click.argument("id")
@common_options
def show(options: Options, id: str) -> None:
    """A post's case, with who changed it and when."""
    if not (found := _ready(options)[0].store.cases.of([id])):
        raise UserError(f'The store has no post "{id}".')
    options.emit(found[0].summary(), "\n".join([_lines(found[0]), *map(_said, found[0].changes)]))


def _emit(options: Options, change: "Change | None") -> None:
    options.emit(
        change.summary() if change else {}, _said(change) if change else "It is so already."
    )


@command.command(name="set")
@click.argument("id")
@click.option("--state", type=click.Choice(STATES[1:], case_sensitive=False))
@click.option("--assign", "assignee", metavar="NAME", default="", help="Give the case to someone.")
@click.option("--request/--no-request", default=None, help="Whether the post asks for aid.")
@click.option("--urgent/--not-urgent", default=None, help="Whether a life is in danger.")
@click.option("--needs", metavar="LIST", help='All its needs, as "water,food" or "".')
@click.option("--place", help='A name, or "LAT, LON".')
@click.option("--apart", is_flag=True, help="Make the post a case of its own.")
@by_option
@common_options
def set_case(
    options: Options,
    id: str,
    state: str | None,
    assignee: str,
    apart: bool,
    by: str | None,
    **said: Any,
) -> None:
    """Change a case's state, or correct what triage read in a post."""
    from deixis.agents.crisis.correcting import corrections
    from deixis.core.case import account_name

    if not (state or assignee or apart or any(each is not None for each in said.values())):
        raise click.UsageError("Say what to change, such as --state done.")
    parts = _ready(options)[0]
    said["needs"] = None if said["needs"] is None else said["needs"].split(",")
    wanted: dict[str, Any] = {
        "state": state or ("assigned" if assignee else None),
        "assignee": assignee,
        "apart": apart,
    }
    corrected = corrections(parts.graph, parts.store, id, **said)
    _emit(
        options, parts.store.cases.change(id, by or account_name(), corrected=corrected, **wanted)
    )


@command.command()
@click.argument("change", type=click.IntRange(1, 2**62))
@by_option
@common_options
def undo(options: Options, change: int, by: str | None) -> None:
    """Take back a change, by the number that `show` gives it."""
    from deixis.core.case import account_name

    _emit(options, Parts.of(options).store.cases.undo(change, by or account_name()))


@command.command()
@filter_options
@click.option("--hours", type=click.FloatRange(0, 10**6, min_open=True), help="The last so many.")
@common_options
def report(options: Options, hours: float | None, **conditions: Any) -> None:
    """A situation report: open cases by need and place, and what changed in a period."""
    from deixis.agents.crisis.report import Report

    parts, where = _ready(options, **conditions)
    where = replace(where, since=datetime.now(UTC) - timedelta(hours=hours)) if hours else where
    text = Report(parts.store, parts.graph.classifier, citations=50).whole(where)
    options.emit({"report": text}, text)


@command.command()
@click.argument("file", type=click.Path(dir_okay=False, writable=True, path_type=Path))
@filter_options
@click.option("--phones", is_flag=True, help="Leave phone numbers unmasked.")
@common_options
def export(options: Options, file: Path, phones: bool, **conditions: Any) -> None:
    """Write the posts and their cases to an .xlsx, .csv or .geojson file."""
    from io import BytesIO

    from deixis.core.files import write_atomically
    from deixis.memory import exporting

    (parts, where), written = _ready(options, **conditions), BytesIO()
    kind = file.suffix.lower().removeprefix(".")
    exporting.export(written, kind, parts.store, where, parts.graph.classifier.categories, phones)
    write_atomically(file, written.getvalue())
    options.emit(
        {"file": str(file)}, f"Wrote {file}{'' if phones else ', with phone numbers masked'}."
    )


@command.command()
@click.option("--reset", is_flag=True, help="Drop what was learned.")
@common_options
def learn(options: Options, reset: bool) -> None:
    """Learn from people's corrections, and triage the store's posts again."""
    from deixis.graphs import triage_learning
    from deixis.tools.triage.lessons import NOTE

    parts, count = Parts.of(options), 0
    if reset:
        parts.store.keep_note(NOTE, None)
    else:
        count = triage_learning.learn(parts.graph, parts.store)
    again = parts.triage(parts.store.posts(oldest_first=True), again=True)
    options.emit(
        {"corrections": count, "triaged": again},
        f"Corrections learned from: {count:,}. Posts triaged again: {again:,}.",
    )
