from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import click

from deixis.cli.post_options import post_file_options
from deixis.configs.command_line import Options, common_options
from deixis.core.errors import RunError, UserError
from deixis.core.text import printable

COLUMNS = ["id", "author", "time", "text", "category", "informative", "status", "detail"]


@click.command()
@click.argument("posts", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--csv",
    "--out",
    "table",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write a CSV file that is safe to open in a spreadsheet.",
)
@click.option("--save", is_flag=True, help="Keep the posts and their labels in the store.")
@post_file_options
@common_options
def command(options: Options, posts: Path, table: Path | None, save: bool, **reading: Any) -> None:
    """Say of each post whether it is informative and what kind of aid it concerns.

    POSTS is a CSV, TSV, JSONL or Excel file, or a CrisisMMD folder. --model selects the zero-shot
    classifier on that model.
    """
    from deixis.core.csv_writing import write_csv
    from deixis.core.post import extra_columns
    from deixis.core.progress import progress
    from deixis.graphs.triage_many import triage_of, triage_posts
    from deixis.memory.post_files import PostFile

    if table and table.exists() and table.samefile(posts):
        raise UserError(f"{table} is the file being read: write the results to another.")
    graph, executor = triage_of(options)
    store = graph.store if save else None
    if save and not store:
        raise UserError("--save needs a store, but the config has none.")
    read = PostFile(posts, on_error=_warn, on_warning=_warn, **reading).read()
    if not read:
        raise UserError(f"{posts} has no post that can be read.")
    rejected = store.add(read, executor).problems if store else []
    for problem in rejected:
        _warn(problem)
    header = [*COLUMNS, *(f"p_{name}" for name in graph.classifier.categories)]
    further = extra_columns(read, header)
    labelled = 0

    def results() -> Iterator[list[Any]]:
        nonlocal labelled
        for post, outcome in progress(triage_posts(graph, read, executor), "triage", len(read)):
            label = outcome.label
            labelled += label is not None
            if store and label and (stored := _stored_id(store, post)):
                store.label({stored: label})
            if outcome.detail:
                _warn(f"Post {post.id}: {outcome.detail}")
            result = {
                "id": post.id,
                "category": label.category if label else None,
                "informative": label.informative if label else None,
                "status": outcome.status,
                "probabilities": label.probabilities if label else {},
                "informative_probability": outcome.informative_probability,
                **({"detail": outcome.detail} if outcome.detail else {}),
            }
            options.emit(result, _line(result, post.text))
            cells = {**post.summary(), "detail": "", **result}
            chances = (result["probabilities"].get(name) for name in graph.classifier.categories)
            own = [*(cells[name] for name in COLUMNS), *(p and round(p, 4) for p in chances)]
            yield [*own, *map(post.extra.get, further)]

    rows = results()
    # An earlier table is replaced only once there is a result to put in it.
    rows = chain([next(rows)], rows)
    if table:
        table.parent.mkdir(parents=True, exist_ok=True)
        with table.open("w", newline="", encoding="utf-8-sig") as file:
            write_csv(file, [*header, *further.values()], rows)
    else:
        for _ in rows:
            pass
    if not labelled:
        raise RunError("No post could be triaged.")


def _stored_id(store: Any, post: Any) -> str | None:
    """None if the store has refused the post for its id."""
    from deixis.memory.post_ids import spare_id, under_own_id

    known = {each.id: each for each in store.get([post.id, spare_id(post)])}
    with suppress(UserError):
        return under_own_id(post, known).id
    return None


def _line(result: dict[str, Any], text: str) -> str:
    category = result["category"]
    answer = f"{category} {result['probabilities'][category]:.2f}" if category else "-"
    cells = [result["id"], result["status"], answer, text]
    return "\t".join(" ".join(cell.split())[: 80 if cell is text else None] for cell in cells)


def _warn(problem: object) -> None:
    click.echo(printable(str(problem)), err=True)
