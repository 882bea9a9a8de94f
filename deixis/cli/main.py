"""The command's entry point: finding subcommands, and turning errors into exit codes."""

import atexit
import ctypes
import gc
import os
import platform
import sys
from importlib import import_module
from io import TextIOWrapper
from pkgutil import iter_modules
from typing import Any

import click

from deixis import __version__
from deixis.cli import commands
from deixis.core.errors import DeixisError, UserError, first_line, suggest
from deixis.core.text import printable
from deixis.core.tracing import set_tracing


def _tune_memory() -> None:
    # The libraries make millions of lasting objects, which take seconds to search for garbage.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if platform.libc_ver()[0] == "glibc":
        # By default it returns each layer's tensors to the system, and faults them in again.
        mallopt, mmap_threshold, trim_threshold = ctypes.CDLL(None).mallopt, -3, -1
        mallopt(mmap_threshold, 32 * 2**20)
        mallopt(trim_threshold, 128 * 2**20)


class Commands(click.Group):
    """A group whose commands are imported when they are asked for."""

    def load(self, name: str) -> click.Command:
        raise NotImplementedError

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in (known := self.list_commands(ctx)):
            ctx.fail(f'No command named "{cmd_name}". {suggest(cmd_name, known)}')
        command = self.load(cmd_name)
        command.name = cmd_name
        return command


class Deixis(Commands):
    """Each module of `deixis.cli.commands` is a command."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in iter_modules(commands.__path__))

    def load(self, name: str) -> click.Command:
        command: click.Command = import_module(f"{commands.__name__}.{name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        set_tracing(False)  # Until a config says otherwise.
        _tune_memory()
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")  # A Windows pipe has no emoji.
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (DeixisError, OSError, MemoryError) as error:
            if os.environ.get("DEIXIS_DEBUG"):
                raise
            sentence = str(error) if isinstance(error, DeixisError) else f"{first_line(error)}."
            if isinstance(error, MemoryError):
                sentence = "There is not enough memory: free some, or give a smaller input."
            click.echo(printable(sentence), err=True)
            sys.exit(2 if isinstance(error, UserError) else 1)


@click.group(
    cls=Deixis,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="deixis")
def main() -> None:
    """Work out what a person means by a picture and some words, and ask when that can't be told."""
