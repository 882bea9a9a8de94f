import click

from deixis.cli.main import Commands


@click.group(cls=Commands, package="deixis.cli.training")
def command() -> None:
    """Train a head on a data set."""
