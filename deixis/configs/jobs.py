"""Which job a setting is for, so that a config for one job never changes another.

A job is a graph or an assistant. Its settings stand under its name, as in `triage: {history: 5}`.
The short forms `graph`, `agent`, `scorer`, `eliminator`, `repredictor` and `tools` are moved there.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from deixis.configs.layers import Layer, long_form, merge
from deixis.configs.schema import TRACING
from deixis.core import registry
from deixis.core.plugin import Plugin

KINDS = ("graph", "agent")
SHORT_FORMS = {
    "graph": "graph",
    "scorer": "graph",
    "eliminator": "graph",
    "repredictor": "graph",
    "agent": "agent",
    "tools": "agent",
}
"""Each key that could mean several jobs, with their kind."""
USUAL_GRAPH = "choose"


@dataclass
class ScopedLayer:
    written: Layer
    is_override: bool
    names: dict[str, str]
    """By kind, the job that its file, or the overrides as a whole, name."""
    values: dict[str, Any] = field(default_factory=dict)
    """Without short forms: resources, and each job's settings under its name."""
    loose: dict[str, dict[str, Any]] = field(default_factory=lambda: {k: {} for k in KINDS})
    """By kind, the settings for whichever job is being run."""
    assumed: list[str] = field(default_factory=list)
    """The settings that went to multiple choice because their file names no graph."""


def name_in(value: Any) -> str | None:
    """The name of the plugin that a value gives, if it gives one."""
    if isinstance(value, Plugin):
        return registry.name_of(type(value))
    value = long_form(value)
    return str(value["use"]) if isinstance(value, Mapping) and "use" in value else None


def job_names() -> list[str]:
    return [name for kind in KINDS for name in registry.names(kind)]


def scoped(layers: Sequence[Layer], are_overrides: bool = False) -> list[ScopedLayer]:
    """`layers` are one file after all that it extends, or all the overrides."""
    names = _named_by(layers)
    return [
        # What a file extends was written without knowing which job that file would name.
        _without_short_forms(
            ScopedLayer(each, are_overrides, names),
            names if are_overrides else _named_by(layers[: at + 1]),
        )
        for at, each in enumerate(layers)
    ]


def _named_by(layers: Sequence[Layer]) -> dict[str, str]:
    return {k: name for each in layers for k in KINDS if (name := name_in(each.values.get(k)))}


def _without_short_forms(layer: ScopedLayer, owners: dict[str, str]) -> ScopedLayer:
    def put(job: str, value: Any) -> None:
        layer.values[job] = merge(layer.values.get(job), long_form(value))

    # A setting that is written in place wins over its short form.
    for key in sorted(layer.written.values, key=lambda key: key in KINDS or key not in SHORT_FORMS):
        value, kind = layer.written.values[key], SHORT_FORMS.get(key)
        if key == TRACING:
            layer.values[key] = value
        elif kind is None:
            put(key, value)
        elif key == kind and (name := name_in(value)):
            put(name, value)
        else:
            settings = long_form(value) if key == kind else {key: long_form(value)}
            if not isinstance(settings, Mapping):
                raise layer.written.error([key], f"name a {kind}, or give its settings.")
            for setting, given in settings.items():
                if kind in owners:
                    put(owners[kind], {setting: given})
                elif kind == "graph" and not layer.is_override and _is_usual(setting):
                    put(USUAL_GRAPH, {setting: given})
                    layer.assumed.append(setting)
                else:
                    layer.loose[kind] = merge(layer.loose[kind], {setting: given})
    return layer


def _is_usual(setting: str) -> bool:
    return setting in SHORT_FORMS or setting in registry.find("graph", USUAL_GRAPH).model_fields
