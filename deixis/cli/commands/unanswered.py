"""`deixis unanswered`."""

import re
from pathlib import Path

import click

from deixis.configs.command_line import Options, common_options
from deixis.core.files import write_atomically

HEADING = (
    "# To teach a line, take out its #, put its act in place of ACT, and mark its [parts](item).\n"
)


@click.command()
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Add them to a file of examples for deixis train reader, for you to label.",
)
@common_options
def command(options: Options, out: Path | None) -> None:
    """List the messages that the shop's assistant could not help with, the commonest first."""
    from deixis.agents.base import Agent
    from deixis.agents.unanswered import unanswered
    from deixis.core.cells import lines

    with options.configure() as config:
        found = unanswered(config.part("agent", Agent, "shopping"))
    for each in found:
        options.emit(each._asdict(), f"{each.times:>4}  {each.message}")
    if not found:
        click.echo("No message went unanswered.", err=True)
    if out:
        kept = "".join(lines(out)) if out.exists() else HEADING
        known = {re.sub(r"\]\([\w-]+\)|\[", "", e.partition(": ")[2]) for e in kept.splitlines()}
        # These signs would be read as marks, placeholders and further requests.
        texts = (re.sub(r"[][|]|\$(?=[a-z_])", "", each.message) for each in found)
        new = "".join(f"# ACT: {text}\n" for text in texts if text not in known)
        write_atomically(out, f"{kept.rstrip()}\n{new}")
