import click

from deixis.cli.tasks import Tasks


@click.group("eval", cls=Tasks)
def command() -> None:
    """Measure a task on a data set. Run the same command again to resume."""
