"""The command's entry point: finding subcommands, and turning errors into exit codes."""

import os
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from deixis import __version__
from deixis.cli.options import printable
from deixis.core.errors import DeixisError, UserError, first_line, suggest


class Commands(click.Group):
    """A group whose commands are the modules of a package."""

    def __init__(self, *args: Any, package: str, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.package = package

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in iter_modules(import_module(self.package).__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in (known := self.list_commands(ctx)):
            ctx.fail(f'No command named "{cmd_name}". {suggest(cmd_name, known)}')
        command: click.Command = import_module(f"{self.package}.{cmd_name}").command
        command.name = cmd_name
        return command


class Deixis(Commands):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (DeixisError, OSError) as error:
            if os.environ.get("DEIXIS_DEBUG"):
                raise
            sentence = str(error) if isinstance(error, DeixisError) else f"{first_line(error)}."
            click.echo(printable(sentence), err=True)
            sys.exit(2 if isinstance(error, UserError) else 1)


@click.group(
    cls=Deixis,
    package="deixis.cli.commands",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="deixis")
def main() -> None:
    """Work out what a person means by a picture and some words, and ask when that can't be told."""
