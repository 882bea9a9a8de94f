"""The options of commands that read a file of posts."""

import click

from deixis.configs.command_line import Command


def post_file_options(command: Command) -> Command:
    """Add `--column` and `--day-first`, passed as `PostFile` takes them: `mapping`, `day_first`."""
    command = click.option(
        "--day-first/--month-first",
        default=None,
        help="How to read 01/02/2024, where the file's other dates don't tell.",
    )(command)
    return click.option(
        "--column",
        "mapping",
        metavar="FIELD=NAME",
        multiple=True,
        callback=_mapping,
        help="The file's name for id, author, time, date, text, images, event or category.",
    )(command)


def _mapping(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write it like text=Message")
    split = (pair.split("=", 1) for pair in pairs)
    return {field.strip().lower(): name for field, name in split}
