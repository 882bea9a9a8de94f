"""A plugin is its settings and a method or two."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_jsonable_python

from deixis.core import registry
from deixis.core.errors import SetupError


class Plugin(BaseModel):
    """The fields are the settings. A field whose type is a plugin is a part that a config can swap.

    Making a plugin must be cheap, because a whole config is checked before anything loads. Load
    weights and open connections on first use, in a `functools.cached_property`.
    """

    model_config = ConfigDict(
        extra="forbid",
        arbitrary_types_allowed=True,
        use_attribute_docstrings=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    kind: ClassVar[str]
    incidental: ClassVar[frozenset[str]] = frozenset()
    """Settings that change no result, such as a timeout. A run resumes across changes to them."""

    @classmethod
    def adapt(cls, foreign: object) -> "Plugin":
        """Wrap an object from another library that was given in place of this kind of plugin."""
        raise SetupError(f"expected a {cls.kind}'s name or settings, not {type(foreign).__name__}.")

    def parts(self) -> Iterator["Plugin"]:
        """This plugin and every plugin inside it."""
        yield self
        for value in self._settings().values():
            for item in value if isinstance(value, list | tuple) else [value]:
                if isinstance(item, Plugin):
                    yield from item.parts()

    def spec(self) -> dict[str, Any]:
        """This plugin as a config would give it, with every default filled in."""
        settings = {name: _as_config(value) for name, value in self._settings().items()}
        return {"use": registry.name_of(type(self)), **settings}

    def identity(self) -> dict[str, Any]:
        """All that this plugin's results depend on, for `deixis.core.fingerprint`."""
        settings = {k: v for k, v in self._settings().items() if k not in self.incidental}
        return {"use": registry.name_of(type(self)), **settings}

    @property
    def repeatable(self) -> bool:
        """False if results can change while `identity` stays, as when a server swaps weights."""
        return True

    def replaced(self, **settings: Any) -> Self:
        """A plugin with some settings changed, and nothing that this one has loaded or built."""
        return type(self)(**{**self._settings(), **settings})

    def _settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in type(self).model_fields}

    def __getstate__(self) -> dict[Any, Any]:
        # Only settings travel to another worker; it loads its own weights and connections.
        return {**super().__getstate__(), "__dict__": self._settings()}


def _as_config(value: Any) -> Any:
    if isinstance(value, Plugin):
        return value.spec()
    if isinstance(value, list | tuple):
        return [_as_config(item) for item in value]
    try:
        return to_jsonable_python(value, fallback=lambda item: f"<{type(item).__name__}>")
    except ValueError:
        return f"<{type(value).__name__}>"


@dataclass(frozen=True)
class DefaultPart:
    kind: str
    use: str
    settings: dict[str, Any]

    def __call__(self) -> Any:
        return registry.find(self.kind, self.use)(**self.settings)


def part(base: type[Plugin], use: str, /, **settings: Any) -> Any:
    """The default of a field that holds another plugin: `scorer: Scorer = part(Scorer, "mcp")`.

    A config fills the field from the plugin's own settings, or else from its top-level key of
    the same name, or else with this default.
    """
    return Field(default_factory=DefaultPart(base.kind, use, settings))
