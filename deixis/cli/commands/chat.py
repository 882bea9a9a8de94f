"""`deixis chat`: talk to an assistant, a line at a time."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from io import TextIOWrapper
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from deixis.configs.command_line import Options, common_options, pairs_like
from deixis.core.errors import SetupError, UserError
from deixis.core.text import printable

if TYPE_CHECKING:
    from deixis.graphs.turn import ChatReply

FILE = click.Path(path_type=Path)
MAX_LINE = 5000
_ENDING = r"\.(?:jpe?g|png|webp|gif|bmp|tiff?|hei[cf]|avif)"
PICTURE = re.compile(
    rf"""(?i)(?<!\S)(?:"([^"]+{_ENDING})"|'([^']+{_ENDING})'|((?:\\ |\S)+{_ENDING})\b)"""
)
GOODBYES = frozenset({"quit", "exit", "/quit", "/exit"})


@click.command()
@click.argument("photo", type=FILE, required=False)
@click.option("--scene", type=FILE, help="A SIMMC scene file, or what `describe --json` printed.")
@click.option("--catalogue", "--catalog", type=FILE, help="A CSV or JSON file of items.")
@click.option("--agent", metavar="NAME", help="shopping (the default), crisis, or a plugin's.")
@click.option(
    "--source",
    "sources",
    metavar="NAME=FILE",
    multiple=True,
    callback=pairs_like("collection=works.csv"),
    help="Any other file that the assistant takes. Its greeting or its docs name them.",
)
@click.option("--thread", metavar="ID", help="Save the conversation under this name, or resume it.")
@click.option("--delete", is_flag=True, help="Remove the conversation that --thread names.")
@common_options
def command(
    options: Options,
    photo: Path | None,
    scene: Path | None,
    catalogue: Path | None,
    agent: str | None,
    sources: dict[str, str],
    thread: str | None,
    delete: bool,
) -> None:
    """Talk about a photo, a scene or a catalogue. With none of them, open the demo."""
    from deixis.agents.base import Agent
    from deixis.agents.conversation import Conversation

    with options.configure(**({"agent": agent} if agent else {})) as config:
        assistant = config.part("agent", Agent, "shopping")
    if delete:
        if not thread or thread not in assistant.checkpoints.threads():
            raise UserError("--delete needs --thread with the name of a saved conversation.")
        assistant.checkpoints.delete(thread)
        assistant.checkpoints.compact()
        options.emit({"deleted": thread}, f'Deleted the conversation "{thread}".')
        return
    pictures = [name for name, each in assistant.sources.items() if each.kind == "picture"]
    as_picture = [*pictures, "image"][0]
    files: dict[str, Any] = {as_picture: photo, "scene": scene, "catalogue": catalogue}
    files |= {name: Path(file).expanduser() for name, file in sources.items()}
    conversation = Conversation(assistant, thread, **files)
    if not options.json:
        last = conversation.last
        click.echo(printable(last.reply if last else conversation.greeting), err=True)
        click.echo(f"(Ctrl-D ends this. To resume: --thread {conversation.thread})", err=True)
    refused = False
    for line in _lines():
        try:
            message, picture = dropped_picture(line)
            dropped: dict[str, Any] = {as_picture: picture}
            reply = conversation.send(message, **dropped)
        except SetupError:
            raise
        except UserError as error:
            # Still one reply for the line, so that a script's answers stay in step.
            refused = True
            blank = {
                "reply": str(error),
                "asks": False,
                "referents": [],
                "candidates": [],
                "choices": [],
            }
            options.emit(blank, str(error))
        else:
            options.emit(_data(reply, conversation.thread), reply.reply)
    if refused and not sys.stdin.isatty():
        sys.exit(2)


def _lines() -> Iterator[str]:
    stdin = sys.stdin
    if isinstance(stdin, TextIOWrapper):
        stdin.reconfigure(errors="replace")
    while True:
        if stdin.isatty():
            click.echo("> ", nl=False, err=True)
        line = stdin.readline()
        if not line or line.strip().lower() in GOODBYES:
            return
        if line.strip():
            yield line


def dropped_picture(line: str) -> tuple[str, Path | None]:
    """Split off a picture's path, which a terminal pastes when the file is dragged onto it."""
    for found in PICTURE.finditer(line[:MAX_LINE]):
        name = found[1] or found[2] or found[3].replace("\\ ", " ")
        with suppress(OSError, ValueError, RuntimeError):
            if (path := Path(name).expanduser()).is_file():
                rest = f"{line[: found.start()]} {line[found.end() :]}".strip()
                return rest or "What is in this photo?", path
    return line, None


def _data(reply: "ChatReply", thread: str) -> dict[str, Any]:
    hidden = {"__all__": {"attributes"}}
    exclude = {"referents": hidden, "candidates": hidden}
    return {**reply.model_dump(mode="json", exclude=exclude, exclude_none=True), "thread": thread}
