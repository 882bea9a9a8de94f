"""The keys of a config, and their JSON Schema."""

from types import NoneType, UnionType
from typing import Any, NamedTuple, Union, get_args, get_origin

from pydantic import TypeAdapter
from pydantic.errors import PydanticUserError

from deixis.core import registry
from deixis.core.errors import SetupError
from deixis.core.plugin import DefaultPart, Plugin


class Slot(NamedTuple):
    kind: str
    purpose: str


SLOTS = {
    "graph": Slot("graph", "The graph that `deixis.load` returns."),
    "agent": Slot("agent", "The assistant that `deixis chat` opens."),
    "model": Slot("model", "The vision-language model that decides."),
    "generator": Slot("model", "The vision-language model that writes perturbations."),
    "embedder": Slot("embedder", "Embeds pictures, and text that is matched against them."),
    "text_embedder": Slot("embedder", "Embeds text that is matched against text."),
    "detector": Slot("detector", "Finds objects' boxes."),
    "finder": Slot("finder", "Finds the boxes of things that are named in words."),
    "describer": Slot("describer", "Turns a picture into described objects."),
    "scorer": Slot("scorer", "Scores a question's options."),
    "coreference": Slot("scorer", "Scores what a phrase may refer to."),
    "classifier": Slot("scorer", "Scores a post's categories."),
    "signals": Slot("signals", "Reads a post's urgency, needs and places."),
    "gazetteer": Slot("gazetteer", "Puts places' names on the map."),
    "eliminator": Slot("eliminator", "Drops unlikely candidates."),
    "repredictor": Slot("repredictor", "Predicts again among the survivors."),
    "ambiguity": Slot("ambiguity", "Judges from its wording whether a request is ambiguous."),
    "reader": Slot("reader", "Reads what a message to an assistant asks for."),
    "dilution": Slot("perturbation", "Adds sentences to a text."),
    "insertion": Slot("perturbation", "Adds attributes to a text's nouns."),
    "store": Slot("store", "Holds posts and their index."),
    "checkpoints": Slot("checkpoints", "Holds conversations."),
    "tools": Slot("tool", "A list of further tools for an assistant."),
    "executor": Slot("executor", "Where evaluation, triage and import run."),
    "server": Slot("server", "Whom `deixis serve` serves, and how much."),
    "experiment": Slot("experiment", "The grid that `deixis eval choice` runs."),
}
"""Top-level keys, beside the names of jobs. `deixis.configs.jobs` says which belong to one job.
Each of the others fills every part of that name."""
TRACING = "tracing"


class PartType(NamedTuple):
    base: type[Plugin]
    many: bool
    optional: bool


def alternatives(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def part_type(annotation: Any) -> PartType | None:
    """Read `Model`, `Model | None` or `list[Model]`. None means a plain setting."""
    options = alternatives(annotation)
    for option in options:
        many = get_origin(option) is list
        base = get_args(option)[0] if many else option
        if isinstance(base, type) and issubclass(base, Plugin):
            return PartType(base, many, NoneType in options)
    return None


def summary(plugin: type[Plugin]) -> str:
    """The first paragraph of a plugin's docstring, on one line."""
    return " ".join((plugin.__doc__ or "").strip().split("\n\n")[0].split())


def json_schema() -> dict[str, Any]:
    """The schema of a config file, with the settings of every plugin that is installed."""
    definitions: dict[str, Any] = {}
    for kind in sorted(registry.installed()):
        forms: list[dict[str, Any]] = [{"type": ["string", "null"]}]
        for name in registry.names(kind):
            try:
                forms.append(_plugin_schema(name, registry.find(kind, name), definitions))
            except (SetupError, PydanticUserError):
                continue  # `deixis plugins` names the broken ones.
        definitions[kind] = {"anyOf": forms}
    keys: dict[str, Any] = {
        "extends": {
            "description": "Presets or files to start from.",
            "type": ["string", "array"],
            "items": {"type": "string"},
        }
    }
    keys[TRACING] = {"description": "Let commands send traces to LangSmith.", "type": "boolean"}
    for kind in ("graph", "agent"):
        for name in registry.names(kind):
            keys[name] = {"description": f"This {kind}'s settings.", **_reference(kind, False)}
    for key, slot in SLOTS.items():
        keys[key] = {"description": slot.purpose, **_reference(slot.kind, many=key == "tools")}
        definitions.setdefault(slot.kind, {"type": ["string", "object"]})
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "deixis config",
        "type": "object",
        "properties": keys,
        "additionalProperties": False,
        "$defs": definitions,
    }


def _reference(kind: str, many: bool) -> dict[str, Any]:
    one = {"$ref": f"#/$defs/{kind}"}
    return {"type": "array", "items": one} if many else one


def _plugin_schema(name: str, plugin: type[Plugin], definitions: dict[str, Any]) -> dict[str, Any]:
    plugin.model_rebuild()
    settings: dict[str, Any] = {"use": {"const": name}}
    for key, field in plugin.model_fields.items():
        if held := part_type(field.annotation):
            schema = _reference(held.base.kind, held.many)
            if isinstance(field.default_factory, DefaultPart):
                schema["default"] = field.default_factory.use
        else:
            try:
                adapter: TypeAdapter[Any] = TypeAdapter(field.rebuild_annotation())
                schema = adapter.json_schema()
            except PydanticUserError:
                continue  # It holds a Python object, which no file can give.
            definitions.update(schema.pop("$defs", {}))
            if not field.is_required() and field.default_factory is None:
                schema["default"] = adapter.dump_python(field.default, mode="json")
        settings[key] = schema | ({"description": field.description} if field.description else {})
    return {
        "title": name,
        "description": summary(plugin),
        "type": "object",
        "properties": settings,
        "additionalProperties": False,
    }
