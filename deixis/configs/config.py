"""Building plugins from a config, and saying where a config is wrong."""

from collections.abc import Container, Mapping, Sequence
from inspect import isabstract
from pathlib import Path
from typing import Any, Literal, Self, TypeVar, cast, get_origin

from pydantic import ValidationError

from deixis.configs.jobs import KINDS, SHORT_FORMS, USUAL_GRAPH, job_names, name_in, scoped
from deixis.configs.layers import (
    ConfigFile,
    Layer,
    Typed,
    Written,
    long_form,
    merge,
    nested,
    read_layers,
)
from deixis.configs.schema import SLOTS, TRACING, PartType, alternatives, part_type
from deixis.core import registry
from deixis.core.errors import SetupError, log, suggest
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
        *sources: ConfigFile | None,
        overrides: Mapping[str, Any] | None = None,
        flags: Sequence[Layer] = (),
    ) -> None:
        keywords = [Layer("override", nested(k, v)) for k, v in (overrides or {}).items()]
        self._layers = [each for file in sources if file for each in scoped(read_layers(file))]
        self._layers += scoped([*keywords, *flags], are_overrides=True)
        self._values: dict[str, Any] = {}
        for layer in self._layers:
            for key, value in layer.values.items():
                self._values[key] = self._merged(self._values.get(key), value, key)
        self._used: set[str] = set()
        self._taken_by: dict[tuple[str, str], str] = {}
        """The job that took each loose setting, by its kind and name."""
        self._jobs: dict[str, Any] = {}
        """What was given for each job that has been built."""
        self._passed_over: dict[str, str] = {}
        self._filling: list[str] = []
        self._shared: dict[tuple[str, str], Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            self._check_spelling()
            self._check_unused()

    @property
    def tracing(self) -> bool:
        """Whether the config lets the command and the server send traces to LangSmith."""
        value = _setting(self._values.get(TRACING, False), bool)
        if not isinstance(value, bool):
            raise self._error((TRACING,), "write true or false.")
        return value

    def chosen(self, key: str) -> str | None:
        """The name of the plugin that the config gives for a top-level key, if it gives one."""
        if key in KINDS:
            return next((each.names[key] for each in self._layers[::-1] if key in each.names), None)
        return name_in(self._values.get(key))

    def gives(self, job: str, setting: str) -> bool:
        """Whether a job that has been built got a setting from the config, and not by default."""
        return isinstance(given := self._jobs.get(job), Mapping) and setting in given

    def part(self, key: str, base: type[P], use: str, /, **settings: Any) -> P:
        """Build the part under a top-level key. `use` and `settings` are its defaults.

        Under `graph` or `agent` this is the job that the config names, if that is a `base`.
        """
        held, default = PartType(base, False, False), DefaultPart(base.kind, use, settings)
        if base.kind in KINDS:
            jobs = self._named(base, use) if key == base.kind else [use]
            return cast(P, self._job(jobs, held, settings, is_run=key == base.kind))
        if key in SHORT_FORMS:
            given = self._gathered([key], SHORT_FORMS[key], [key]).get(key, {})
            return cast(P, self._build(given, held, default, (key,)))
        return cast(P, self._fill(key, held, default))

    def other_parts(self) -> dict[str, Any]:
        """The resources and jobs that nothing has taken so far, as the config gives them."""
        known = {*SLOTS, *job_names()} - self._used
        rest = {key: _setting(value, Any) for key, value in self._values.items() if key in known}
        return rest | ({TRACING: True} if self.tracing else {})

    def _merged(self, under: Any, over: Any, key: str) -> Any:
        if isinstance(under, Plugin) and isinstance(over, Mapping) and "use" not in over:
            raise self._error((key,), "an object was given, so set this on the object.")
        return merge(under, over)

    def _named(self, base: type[Plugin], use: str) -> list[str]:
        """The job to run, after those that it specialises. Settings for any of them apply."""
        jobs, kind = [use], base.kind
        any_job = next(each for each in base.__mro__[::-1] if "kind" in vars(each))

        def class_of(name: str) -> type[Plugin]:
            if isinstance(given := self._values.get(name), Plugin):
                return type(given)
            return self._find(name, any_job, (kind,))

        narrowest = base
        for layer in self._layers:
            name = layer.names.get(kind)
            # A second file cannot turn the job into another one, but an override can.
            if name and issubclass(class_of(name), base if layer.is_override else narrowest):
                narrowest = class_of(name)
                jobs = [job for job in jobs if job != name and issubclass(narrowest, class_of(job))]
                jobs.append(name)
        return jobs

    def _job(
        self, jobs: list[str], held: PartType, settings: dict[str, Any], is_run: bool = False
    ) -> Any:
        """A graph or an assistant. The one that `is_run` must take every loose setting."""
        name, kind = jobs[-1], held.base.kind
        if (name, kind) not in self._shared:
            named = self._values.get(name)
            plugin = type(named) if isinstance(named, Plugin) else registry.find(kind, name)
            self._used.update(jobs)
            if name != USUAL_GRAPH:
                self._passed_over |= dict.fromkeys(plugin.model_fields, name)
            given = self._jobs[name] = self._gathered(
                jobs, kind, None if is_run else plugin.model_fields
            )
            self._shared[name, kind] = self._build(
                given, held, DefaultPart(kind, name, settings), (name,)
            )
        return self._shared[name, kind]

    def _gathered(self, jobs: list[str], kind: str, takes: Container[str] | None) -> Any:
        """A job's settings from every layer. A loose one goes to the first job that takes it."""
        name, given = jobs[-1], cast(Any, {})
        for layer in self._layers:
            loose = {
                setting: value
                for setting, value in layer.loose[kind].items()
                if (takes is None or setting in takes)
                and self._taken_by.setdefault((kind, setting), name) == name
            }
            for job in jobs:
                if job in layer.values:
                    value = layer.values[job]
                    if job != name and isinstance(value, Mapping):
                        value = {key: item for key, item in value.items() if key != "use"}
                    given = self._merged(given, value, job)
            given = self._merged(given, loose, name) if loose else given
        return given

    def _fill(self, key: str, held: PartType, default: DefaultPart | None) -> Any:
        """A part from the top-level key of its name. Equal requests share one plugin."""
        # A wrapper that was put under `scorer` must not be given itself as its own `scorer`.
        if key in self._filling:
            return self._build({}, held, default, (key,)) if default else None
        request = (key, repr((held.base, default)))
        if request not in self._shared:
            self._used.add(key)
            self._filling.append(key)
            self._shared[request] = self._build(self._values.get(key, {}), held, default, (key,))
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
            elif default and default.kind in KINDS:
                settings[key] = self._job([default.use], held, default.settings)
            elif default or (key in self._values and key not in self._filling):
                settings[key] = self._fill(key, held, default)
        try:
            return plugin(**settings)
        except ValidationError as error:
            first = error.errors()[0]
            problem = first["msg"].removeprefix("Value error, ").rstrip(".")
            raise self._error((*place, *map(str, first["loc"])), f"{problem}.") from error

    def _check_spelling(self) -> None:
        """A typo in a key for another job should not wait until that job runs."""
        for layer in (each.written for each in self._layers):
            for key, value in layer.values.items():
                if key not in (known := [*SLOTS, *job_names(), TRACING]):
                    raise layer.error([key], f"no such key. {suggest(key, [*known, 'extends'])}")
                inner = value if isinstance(value, Mapping) and key in job_names() else {}
                for place, given in [((key,), value), *(((key, k), v) for k, v in inner.items())]:
                    slot, use = SLOTS.get(place[-1]), name_in(given)
                    if slot and use and not isinstance(given, Plugin):
                        _must_be_installed(slot.kind, use, layer, place)

    def _check_unused(self) -> None:
        for layer in self._layers:
            unused = [key for key in layer.values if key not in {*self._used, TRACING}]
            unused += [s for k in KINDS for s in layer.loose[k] if (k, s) not in self._taken_by]
            if unused and layer.is_override:
                raise layer.written.error(unused[:1], self._unused(unused[0]))
            for setting in layer.assumed:
                if USUAL_GRAPH not in self._used and (job := self._passed_over.get(setting)):
                    log.warning(
                        f"{layer.written.origin}: {setting} is taken to be for multiple choice, so "
                        f'{job} keeps its own. Put it under "{job}:" or "{USUAL_GRAPH}:".'
                    )

    def _unused(self, key: str) -> str:
        if key == "model" and "triage" in self._used:
            return "this classifier uses no model. To triage with one, set classifier=zero_shot."
        return f"nothing here would use it. This job uses: {', '.join(sorted(self._used))}."

    def _error(self, place: Place, problem: str) -> SetupError:
        """Blame the last layer that says the most about `place`, in that layer's own spelling."""
        spellings = [place]
        if place[0] in job_names() or place[0] in self._jobs:
            spellings += [(kind, *place[1:]) for kind in KINDS]
            spellings += [place[1:]] if place[1:2] and place[1] in SHORT_FORMS else []
        found = [
            (len(spelling) - layer.written.depth(spelling), layer.written, spelling)
            for layer in self._layers[::-1]
            for spelling in spellings
            if layer.written.depth(spelling)
        ]
        if not found:
            return SetupError(f"{'.'.join(place)}: {problem}")
        _, layer, spelling = min(found, key=lambda each: each[0])
        return layer.error(spelling, problem)


def _must_be_installed(kind: str, name: str, layer: Layer, place: Place) -> None:
    if name not in (names := registry.names(kind)):
        raise layer.error([*place, "use"], f'no {kind} named "{name}". {suggest(name, names)}')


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
