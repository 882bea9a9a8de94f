"""`deixis serve`: the web app and the API."""

import os
import sys
from typing import Any

import click

from deixis.cli.serving import address_options, only_option, serve
from deixis.configs.command_line import Options, common_options


@click.command()
@address_options
@only_option
@click.option(
    "--browser/--no-browser",
    default=None,
    help="Open the app in a browser. By default it does on a desktop, from a terminal.",
)
@common_options
def command(options: Options, browser: bool | None, **given: Any) -> None:
    """Serve the shop, the crisis desk and Ask to browsers, and the API under /v1."""
    serve(options, browser=_on_a_desktop() if browser is None else browser, **given)


def _on_a_desktop() -> bool:
    # With no display, `webbrowser` would start a text browser in this terminal.
    display = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    return sys.stdout.isatty() and bool(display)
