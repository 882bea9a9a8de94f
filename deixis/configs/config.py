"""Building plugins from a config, and saying where a config is wrong."""

from collections.abc import Mapping, Sequence
from inspect import isabstract
from pathlib import Path
from typing import Any, Literal, Self, TypeVar, cast, get_origin

from pydantic import ValidationError

from deixis.configs.layers import (
    Layer,
    Source,
    Typed,
    Written,
    long_form,
    merge,
    nested,
    read_layers,
)
from deixis.configs.schema import SLOTS, PartType, alternatives, part_type
from deixis.core import registry
from deixis.core.errors import SetupError, suggest
from deixis.core.plugin import DefaultPart, Plugin

P = TypeVar("P", bound=Plugin)
Place = tuple[str, ...]


class Config:
    """Presets and files, with overrides on top. Ask it for parts inside a `with` block:

        with Config("my.yaml", overrides={"eliminator": "lowest"}) as config:
            graph = config.part("graph", Choose, "choose")

    Leaving the block raises for an unknown key, and for an override that no part took.
    """

    def __init__(
        self,
        *sources: Source | None,
        overrides: Mapping[str, Any] | None = None,
        flags: Sequence[Layer] = (),
    ) -> None:
        keywords = [Layer("override", nested(k, v)) for k, v in (overrides or {}).items()]
        self._overrides = [*keywords, *flags]
        self._layers = [layer for source in sources if source for layer in read_layers(source)]
        self._layers += self._overrides
        self.values: dict[str, Any] = {}
        for layer in self._layers:
            for key, value in layer.values.items():
                given = value if isinstance(value, Plugin) else long_form(value)
                under = self.values.get(key)
                if isinstance(under, Plugin) and isinstance(given, Mapping) and "use" not in given:
                    raise self._error((key,), "an object was given, so set this on the object.")
                self.values[key] = merge(under, given)
        self._used: set[str] = set()
        self._filling: list[str] = []
        self._shared: dict[tuple[str, str], Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            self._check_unused()

    def chosen(self, key: str) -> str | None:
        """The name of the plugin that the config gives for a top-level key, if it gives one."""
        value = self.values.get(key)
        if isinstance(value, Plugin):
            return registry.name_of(type(value))
        return str(value["use"]) if isinstance(value, Mapping) and "use" in value else None

    def overridden(self, key: str) -> bool:
        """Whether a top-level key was given for this very job, and not by a file or preset."""
        return any(key in layer.values for layer in self._overrides)

    def part(self, key: str, base: type[P], use: str, /, **settings: Any) -> P:
        """Build the part under a top-level key. `use` and `settings` are its defaults."""
        default = DefaultPart(base.kind, use, settings)
        return cast(P, self._fill(key, PartType(base, many=False, optional=False), default))

    def other_parts(self) -> dict[str, Any]:
        """The top-level keys that no part has taken so far, as the config gives them."""
        rest = {key: _setting(v, Any) for key, v in self.values.items() if key not in self._used}
        return {key: value for key, value in rest.items() if key in SLOTS}

    def _fill(self, key: str, held: PartType, default: DefaultPart | None) -> Any:
        """A part from the top-level key of its name. Equal requests share one plugin."""
        # A wrapper that was put under `scorer` must not be given itself as its own `scorer`.
        if key in self._filling:
            return self._build({}, held, default, (key,)) if default else None
        request = (key, repr((held.base, default)))
        if request not in self._shared:
            self._used.add(key)
            self._filling.append(key)
            self._shared[request] = self._build(self.values.get(key, {}), held, default, (key,))
            self._filling.pop()
        return self._shared[request]

    def _build(self, given: Any, held: PartType, default: DefaultPart | None, place: Place) -> Any:
        base = held.base
        if held.many:
            items = given.parsed() if isinstance(given, Typed) else given or []
            one = held._replace(many=False)
            listed = enumerate(items if isinstance(items, list | tuple) else [items])
            return [self._build(item, one, None, (*place, str(at))) for at, item in listed]
        given = long_form(given)
        if given is None:
            if held.optional:
                return None
            raise self._error(
                place, f"name a {base.kind}. {suggest('', registry.names(base.kind))}"
            )
        if isinstance(given, base):
            return given
        if not isinstance(given, Mapping):
            try:
                return base.adapt(given)
            except SetupError as error:
                raise self._error(place, str(error)) from error
        spec = merge({"use": default.use, **default.settings} if default else {}, given)
        return self._make(self._find(spec.pop("use", None), base, place), spec, place)

    def _find(self, use: Any, base: type[Plugin], place: Place) -> type[Plugin]:
        place = (*place, "use")
        if use is None:
            raise self._error(place, f"missing. {suggest('', registry.names(base.kind))}")
        try:
            plugin: type[Plugin] = registry.find(base.kind, str(use))
        except SetupError as error:
            hint = f" For a Hugging Face model, write local:{use}." if "/" in str(use) else ""
            raise self._error(place, f"{error}{hint}") from error
        if not issubclass(plugin, base):
            raise self._error(place, f'"{use}" cannot do this job, which needs a {base.__name__}.')
        if isabstract(plugin):
            missing = ", ".join(sorted(plugin.__abstractmethods__))
            raise self._error(place, f'the {base.kind} "{use}" is broken: it lacks {missing}.')
        return plugin

    def _make(self, plugin: type[Plugin], spec: dict[str, Any], place: Place) -> Plugin:
        plugin.model_rebuild()
        fields = plugin.model_fields
        for key in spec.keys() - fields.keys():
            problem = f'the {plugin.kind} "{registry.name_of(plugin)}" has no such setting.'
            raise self._error((*place, key), f"{problem} {suggest(key, fields)}")
        settings = {}
        for key, field in fields.items():
            held = part_type(field.annotation)
            factory = field.default_factory
            default = factory if isinstance(factory, DefaultPart) else None
            if held is None:
                if key in spec:
                    settings[key] = _setting(spec[key], field.annotation)
            elif key in spec:
                settings[key] = self._build(spec[key], held, default, (*place, key))
            elif default or (key in self.values and key not in self._filling):
                settings[key] = self._fill(key, held, default)
        try:
            return plugin(**settings)
        except ValidationError as error:
            first = error.errors()[0]
            problem = first["msg"].removeprefix("Value error, ").rstrip(".")
            raise self._error((*place, *map(str, first["loc"])), f"{problem}.") from error

    def _check_unused(self) -> None:
        for key in [key for key in self.values if key not in self._used]:
            if key not in SLOTS:
                raise self._error((key,), f"no such key. {suggest(key, [*SLOTS, 'extends'])}")
            if self.overridden(key):
                used = ", ".join(sorted(self._used))
                raise self._error((key,), f"nothing here would use it. This job uses: {used}.")
            # The key is for another job, but a typo in it should not wait until that one runs.
            if use := self.chosen(key):
                kind = SLOTS[key].kind
                if isinstance(self.values[key], Mapping) and use not in registry.names(kind):
                    hint = suggest(use, registry.names(kind))
                    raise self._error((key, "use"), f'no {kind} named "{use}". {hint}')

    def _error(self, place: Place, problem: str) -> SetupError:
        """Blame the last layer that says the most about `place`."""

        def depth(layer: Layer) -> int:
            value: Any = layer.values
            for reached, key in enumerate(place):
                value = long_form(value)
                if not isinstance(value, Mapping) or key not in value:
                    return reached
                value = value[key]
            return len(place)

        blamed = max(reversed(self._layers), key=depth, default=None)
        origin = f"{blamed.origin}: " if blamed and depth(blamed) else ""
        return SetupError(f"{origin}{'.'.join(place)}: {problem}")


def _setting(value: Any, annotation: Any) -> Any:
    """A plain setting's value, now that its type is known."""
    types = alternatives(annotation)
    if isinstance(value, Typed):
        textual = any(type_ in (str, Path) or get_origin(type_) is Literal for type_ in types)
        parsed = value.parsed()
        cleared = parsed is None and type(None) in types
        numeric = isinstance(parsed, int | float) and type(parsed) in types
        value = str(value) if textual and not cleared and not numeric else parsed
    if isinstance(value, str) and Path in types and str not in types:
        folder = value.folder if isinstance(value, Written) else Path()
        return folder / Path(value).expanduser()
    if isinstance(value, Mapping):
        return {key: _setting(item, Any) for key, item in value.items()}
    if isinstance(value, list):
        return [_setting(item, Any) for item in value]
    return str(value) if isinstance(value, str) else value
