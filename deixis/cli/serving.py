"""What `deixis serve` and `deixis mcp` share."""

import os
import webbrowser
from contextlib import suppress
from threading import Event, Thread
from typing import TYPE_CHECKING

import click

from deixis.configs.command_line import Command, Options
from deixis.core.errors import UserError

if TYPE_CHECKING:
    from deixis.web.parts import Parts

only_option = click.option(
    "--only", type=click.Choice(["shop"]), help="Serve shoppers, with no login, and nothing else."
)


def address_options(command: Command) -> Command:
    for option in (
        click.option(
            "--max-upload",
            metavar="MB",
            type=click.IntRange(min=1),
            default=200,
            show_default=True,
            help="The most that one upload may hold.",
        ),
        click.option(
            "--host",
            default="127.0.0.1",
            show_default=True,
            help="Any but loopback needs --only shop, or a login or key in the environment.",
        ),
        click.option(
            "--port",
            type=click.IntRange(0, 65535),
            help="By default 7860, or the next that is free. 0 takes any.",
        ),
    ):
        command = option(command)
    return command


def parts_of(options: Options, only: str | None) -> "Parts":
    from deixis.web.parts import Parts

    with options.configure(**({"server": {"only": only}} if only else {})) as config:
        return Parts.of(config)


def serve(
    options: Options,
    only: str | None,
    host: str,
    port: int | None,
    max_upload: int,
    path: str = "",
    browser: bool = False,
) -> None:
    from deixis.web.app import create_app
    from deixis.web.guard import Login, is_loopback
    from deixis.web.server import address_of, listen, server_for
    from deixis.web.warming import warm

    login, parts = Login.of(), parts_of(options, only)
    if not (login or parts.server.only or is_loopback(host)):
        raise UserError(
            f"--host {host} would open the app to other machines: set DEIXIS_LOGIN=name:password."
        )
    server = server_for(create_app(parts, login, max_upload))
    closing = Event()
    warming = Thread(target=warm, args=[parts, closing], name="deixis-warm", daemon=True)
    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        url = address_of(listener) + path
        options.emit({"url": url}, f"deixis is at {url} (Ctrl-C stops it).")
        if browser:
            # Some browsers' commands return only when their window is closed.
            Thread(target=webbrowser.open, args=[url], daemon=True).start()
        if parts.server.warm:
            warming.start()
        server.run([listener])
    closing.set()
    if parts.server.warm:
        warming.join(10)
    if warming.is_alive():  # Python's own exit could crash in the middle of a model's loading.
        os._exit(0)
