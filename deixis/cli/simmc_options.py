"""What the `ambiguity` and `coreference` commands share."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from deixis.cli.options import Command

INPUTS = [
    "utterance",
    "history",
    "mentions",
    "descriptions",
    "boxes",
    "counters",
    "visual",
    "prefab",
]


def coreference_options(command: Command) -> Command:
    """Add `--method` and `--without`."""
    for option in (
        click.option(
            "--without",
            type=click.Choice(INPUTS),
            multiple=True,
            help="Switch an input off. May be repeated.",
        ),
        click.option(
            "--method",
            type=click.Choice(["catalogue", "challenge"]),
            help="catalogue (the default) reads each item's colour, type and pattern; "
            "challenge keeps to DSTC10's rules.",
        ),
    ):
        command = option(command)
    return command


def summary_text(summary: Mapping[str, Any], out: Path) -> str:
    return "\n".join([*(f"{name}: {value}" for name, value in summary.items()), f"Head: {out}"])
