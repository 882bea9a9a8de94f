from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import click

from deixis.cli.desk_parts import note
from deixis.cli.post_options import post_file_options
from deixis.configs.command_line import Options, common_options
from deixis.core.errors import RunError, UserError

COLUMNS = ["id", "author", "time", "text", "category", "informative", "status", "detail"]


@click.command()
@click.argument("posts", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--csv",
    "--out",
    "table",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write a CSV or .xlsx file that is safe to open in a spreadsheet.",
)
@click.option("--save", is_flag=True, help="Keep the posts and their labels in the store.")
@post_file_options
@common_options
def command(options: Options, posts: Path, table: Path | None, save: bool, **reading: Any) -> None:
    """Say of each post whether it is informative, how urgent it is, what is needed, and where.

    POSTS is any file or folder that `deixis memory add` reads. --model selects the zero-shot
    classifier on that model.
    """
    from dataclasses import replace

    from deixis.core.post import Post
    from deixis.core.progress import progress
    from deixis.graphs.triage_many import Outcome, triage_of, triage_posts
    from deixis.memory.exporting import SIGNALS, cells_of, further_columns, write_table
    from deixis.memory.post_files import PostFile
    from deixis.memory.post_ids import stored_id
    from deixis.tools.triage.reading import time_of

    if table and table.exists() and table.samefile(posts):
        raise UserError(f"{table} is the file being read: write the results to another.")
    graph, executor = triage_of(options)
    store = graph.store if save else None
    if save and not store:
        raise UserError("--save needs a store, but the config has none.")
    read = PostFile(posts, on_error=note, on_warning=note, **reading).read()
    if not read:
        raise UserError(f"{posts} has no post that can be read.")
    rejected = store.add(read, executor).problems if store else []
    for problem in rejected:
        note(problem)
    header = [*COLUMNS, *(f"p_{name}" for name in graph.classifier.categories), *SIGNALS]
    further = further_columns(read, header)
    labelled, ids = 0, {post.id: stored_id(store, post) for post in read} if store else {}
    finished: list[tuple[Post, Outcome]] = []

    def results() -> Iterator[list[Any]]:
        nonlocal labelled
        for post, outcome in progress(triage_posts(graph, read, executor), "triage", len(read)):
            label = outcome.label
            labelled += outcome.kept is not None
            if store and (stored := ids[post.id]):
                store.label({stored: outcome.kept} if outcome.kept else {})
                finished.append((post, outcome))
            if outcome.detail:
                note(f"Post {post.id}: {outcome.detail}")
            result = {
                "id": post.id,
                "category": label.category if label else None,
                "informative": label.informative if label else None,
                "status": outcome.status,
                "probabilities": label.probabilities if label else {},
                "informative_probability": outcome.informative_probability,
                **(outcome.signals.summary() if graph.signals else {}),
                **({"detail": outcome.detail} if outcome.detail else {}),
            }
            options.emit(result, _line(result, post.text))
            cells = cells_of(replace(post, label=label, signals=outcome.signals))
            cells |= {"status": outcome.status, "detail": outcome.detail}
            yield [*map(cells.get, header), *map(post.extra.get, further)]

    rows = results()
    # An earlier table is replaced only once there is a result to put in it.
    rows = chain([next(rows)], rows)
    if table:
        table.parent.mkdir(parents=True, exist_ok=True)
        with table.open("wb") as file:
            write_table(file, table.suffix.lower()[1:], [*header, *further.values()], rows)
    else:
        for _ in rows:
            pass
    if store:
        # A case is put together oldest first, whatever the file's order, under the store's ids.
        ordered = [
            (ids[p.id] or "", out.signals)
            for p, out in sorted(finished, key=lambda pair: time_of(pair[0]))
        ]
        store.cases.file(
            [
                (id, None, replace(said, follows=ids.get(said.follows, said.follows) or ""))
                for id, said in ordered
            ]
        )
    if not labelled:
        raise RunError("No post could be triaged.")


def _line(result: dict[str, Any], text: str) -> str:
    category = result["category"]
    answer = f"{category} {result['probabilities'][category]:.2f}" if category else "-"
    urgency = f"urgency {result['urgency']:.2f}" if "urgency" in result else ""
    cells = [
        result["id"],
        result["status"],
        answer,
        " ".join([urgency, *result.get("needs", ())]),
        text,
    ]
    return "\t".join(" ".join(cell.split())[: 80 if cell is text else None] for cell in cells)
