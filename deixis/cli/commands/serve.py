"""`deixis serve`: the web app."""

import os
import sys
import webbrowser
from contextlib import suppress
from threading import Thread

import click

from deixis.configs.command_line import Options, common_options
from deixis.core.errors import UserError


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="By default 7860, or the next that is free. 0 takes any.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Any address but loopback needs DEIXIS_LOGIN=name:password in the environment.",
)
@click.option(
    "--max-upload",
    metavar="MB",
    type=click.IntRange(min=1),
    default=200,
    show_default=True,
    help="The most that one upload may hold.",
)
@click.option(
    "--browser/--no-browser",
    default=None,
    help="Open the app in a browser. By default it does on a desktop, from a terminal.",
)
@common_options
def command(
    options: Options, port: int | None, host: str, max_upload: int, browser: bool | None
) -> None:
    """Open the shop, the crisis desk and Ask in a browser."""
    from deixis.web.guard import Login, is_loopback

    credentials = os.environ.get("DEIXIS_LOGIN")
    login = Login(credentials) if credentials else None
    if not login and not is_loopback(host):
        raise UserError(
            f"--host {host} would open the app to other machines: set DEIXIS_LOGIN=name:password."
        )

    from deixis.web.app import Parts, create_app
    from deixis.web.server import address_of, listen, server_for

    with options.configure() as config:
        parts = Parts.of(config)
    server = server_for(create_app(parts, login, max_upload))
    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        url = address_of(listener)
        options.emit({"url": url}, f"deixis is at {url} (Ctrl-C stops it).")
        if _on_a_desktop() if browser is None else browser:
            # Some browsers' commands return only when their window is closed.
            Thread(target=webbrowser.open, args=[url], daemon=True).start()
        server.run([listener])


def _on_a_desktop() -> bool:
    # With no display, `webbrowser` would start a text browser in this terminal.
    display = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    return sys.stdout.isatty() and bool(display)
