"""Finding plugins by kind and name. Built-ins are entry points like anyone else's."""

from functools import cache
from importlib.metadata import EntryPoint, distributions
from typing import Any

from deixis.core.errors import SetupError, first_line, suggest

GROUP = "deixis."


@cache
def installed() -> dict[str, dict[str, list[EntryPoint]]]:
    """Every entry point in a `deixis.KIND` group, by kind and name. None is imported."""
    found: dict[str, dict[str, list[EntryPoint]]] = {}
    for entry in (entry for package in distributions() for entry in package.entry_points):
        if entry.group.startswith(GROUP):
            named = found.setdefault(entry.group.removeprefix(GROUP), {}).setdefault(entry.name, [])
            if all(entry.value != other.value for other in named):
                named.append(entry)
    return found


def names(kind: str) -> list[str]:
    return sorted(installed().get(kind, {}))


def package_of(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else entry.module


def find(kind: str, name: str) -> Any:
    """Import the class of one plugin."""
    entries = installed().get(kind, {}).get(name)
    if not entries:
        raise SetupError(f'no {kind} named "{name}". {suggest(name, names(kind))}')
    if len(entries) > 1:
        packages = " and ".join(map(package_of, entries))
        raise SetupError(f'{packages} each define a {kind} named "{name}": uninstall one.')
    broken = f'the {kind} "{name}" from {package_of(entries[0])} is broken'
    try:
        plugin = entries[0].load()
    except (Exception, SystemExit) as error:
        raise SetupError(f"{broken} ({type(error).__name__}: {first_line(error)}).") from error
    plugin = plugin if isinstance(plugin, type) else type(plugin)  # A function made into a tool.
    if getattr(plugin, "kind", None) != kind:
        raise SetupError(f"{broken}: {entries[0].value} does not subclass a {kind} base class.")
    return plugin


def name_of(plugin: Any) -> str:
    """The name that a plugin class is registered under, or else its import path."""
    path = f"{plugin.__module__}:{plugin.__qualname__}"
    for name, entries in installed().get(plugin.kind, {}).items():
        if any(entry.value == path for entry in entries):
            return name
    return path
