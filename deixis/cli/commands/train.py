import click

from deixis.cli.tasks import Tasks


@click.group("train", cls=Tasks)
def command() -> None:
    """Train a head on a data set."""
