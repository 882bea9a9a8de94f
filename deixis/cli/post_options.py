"""The options of commands that read a file of posts."""

import click

from deixis.configs.command_line import Command, pairs_like


def post_file_options(command: Command) -> Command:
    """Add the options that `PostFile` takes as `mapping`, `date_order` and `source`."""
    for first, order in (("year", "ymd"), ("month", "mdy"), ("day", "dmy")):
        help_ = f"Read 01/02/03 {first} first."
        command = click.option(f"--{first}-first", "date_order", flag_value=order, help=help_)(
            command
        )
    command = click.option(
        "--source",
        default="",
        help="The feed that the posts are from. By default, the file's name.",
    )(command)
    return click.option(
        "--column",
        "mapping",
        metavar="FIELD=NAME",
        multiple=True,
        callback=pairs_like("text=Message"),
        help="The file's name for id, author, time, date, text, images, event or category.",
    )(command)
