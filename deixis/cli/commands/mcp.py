"""`deixis mcp`."""

from pathlib import Path
from typing import Any

import click

from deixis.cli.serving import address_options, only_option, parts_of, serve
from deixis.configs.command_line import Options, common_options


@click.command()
@click.argument("folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--http", is_flag=True, help="Listen at /mcp, as deixis serve does, and not on stdio."
)
@only_option
@address_options
@common_options
def command(
    options: Options, folders: tuple[Path, ...], http: bool, only: str | None, **address: Any
) -> None:
    """Offer the graphs and the assistants' tools to an MCP client.

    On stdio it reads files under FOLDERS, and no others. Over HTTP it reads none.
    """
    if http and folders:
        raise click.UsageError("Over HTTP a picture comes as a data URI, and no folder is read.")
    if http:
        serve(options, only, path="/mcp", **address)
        return

    import anyio

    from deixis.web.app import site_of
    from deixis.web.mcp import over_stdio

    site = site_of(parts_of(options, only))
    site.ledger.expire()
    anyio.run(over_stdio, site, folders)
