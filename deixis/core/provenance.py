"""What results depend on besides settings: plugins' code, and servers that can change."""

import dataclasses
import sys
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from deixis.core import registry
from deixis.core.plugin import Plugin

FRESH = ContextVar("fresh", default=False)
"""Whether evaluations are to use no earlier result."""


def outside_code(settings: Any) -> list[Any]:
    """The package version and source files of each plugin in `settings` that isn't built in."""
    found = []
    for plugin in (type(each) for each in _plugins_in(settings)):
        modules = [each.__module__ for each in plugin.__mro__ if issubclass(each, Plugin)]
        if outside := [name for name in modules if name.partition(".")[0] != "deixis"]:
            entries = registry.installed().get(plugin.kind, {}).get(registry.name_of(plugin), [])
            files = (getattr(sys.modules.get(name), "__file__", None) for name in outside)
            versions = [entry.dist.version for entry in entries if entry.dist]
            found.append([versions, [Path(file) for file in files if file]])
    return found


def is_repeatable(settings: Any) -> bool:
    return all(plugin.repeatable for plugin in _plugins_in(settings))


def _plugins_in(value: Any) -> Iterator[Plugin]:
    if isinstance(value, Plugin):
        yield from value.parts()
    elif dataclasses.is_dataclass(value):
        yield from _plugins_in([getattr(value, each.name) for each in dataclasses.fields(value)])
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _plugins_in(item)
