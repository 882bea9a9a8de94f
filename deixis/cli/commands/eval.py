import click

from deixis.cli.main import Commands


@click.group(cls=Commands, package="deixis.cli.evals")
def command() -> None:
    """Measure a task on a data set. Run the same command again to resume."""
