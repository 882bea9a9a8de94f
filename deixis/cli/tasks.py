"""Finding the tasks of `deixis eval` and `deixis train`."""

from importlib import import_module
from pkgutil import iter_modules

import click

from deixis import evals
from deixis.cli.main import Commands


class Tasks(Commands):
    """The commands named `VERB_TASK` in the `commands` module of each package in `deixis.evals`."""

    def _tasks(self) -> dict[str, click.Command]:
        packages = (module.name for module in iter_modules(evals.__path__) if module.ispkg)
        return {
            name.removeprefix(f"{self.name}_"): command
            for package in packages
            for name, command in vars(import_module(f"deixis.evals.{package}.commands")).items()
            if name.startswith(f"{self.name}_") and isinstance(command, click.Command)
        }

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._tasks())

    def load(self, name: str) -> click.Command:
        return self._tasks()[name]
