import json

import click

from deixis.configs.command_line import Options, common_options


@click.group()
def command() -> None:
    """Show a config with its defaults filled in, or the schema of configs."""


@command.command()
@click.argument("source", metavar="[FILE_OR_PRESET]", required=False)
@common_options
def show(options: Options, source: str | None) -> None:
    """Check a config, and print it with every default filled in."""
    import yaml

    from deixis.agents.base import Agent
    from deixis.graphs.base import Graph

    with options.configure(*filter(None, [source])) as config:
        if config.chosen("agent"):
            parts = {"agent": config.part("agent", Agent, "shopping").spec()}
        else:
            parts = {"graph": config.part("graph", Graph, "choose").spec()}
        parts |= config.other_parts()
    options.emit(parts, yaml.safe_dump(parts, sort_keys=False, allow_unicode=True).rstrip())


@command.command()
@common_options
def schema(options: Options) -> None:
    """Print the JSON Schema of a config file, for an editor to check it by."""
    from deixis.configs.schema import json_schema

    with options.configure():
        described = json_schema()
    options.emit(described, json.dumps(described, indent=2))
