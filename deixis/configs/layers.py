"""Reading presets, files and overrides, and laying them over one another."""

import os
from collections.abc import Hashable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import yaml

from deixis.core.errors import SetupError, first_line, suggest

PRESETS = Path(__file__).parent / "presets"
MAX_BYTES = 1_000_000
MAX_VALUES = 100_000
MAX_DEPTH = 32

ConfigFile = str | os.PathLike[str]


class Layer(NamedTuple):
    origin: str
    """What an error calls this layer: a file's name, or `--set`."""
    values: dict[str, Any]

    def depth(self, place: Sequence[str]) -> int:
        """How many keys of a path this layer has."""
        value: Any = self.values
        for reached, key in enumerate(place):
            value = long_form(value)
            if not isinstance(value, Mapping) or key not in value:
                return reached
            value = value[key]
        return len(place)

    def error(self, place: Sequence[str], problem: str) -> SetupError:
        return SetupError(f"{self.origin}: {'.'.join(place)}: {problem}")


class Typed(str):
    """A value from the command line. Only its setting's type can tell `[MASK]` from a list."""

    def parsed(self) -> Any:
        try:
            return yaml.safe_load(str(self))
        except (yaml.YAMLError, RecursionError, ValueError):
            return str(self)


class Written(str):
    """Text from a file. If its setting is a path, that starts at the file's folder."""

    folder: Path

    def within(self, folder: Path) -> Self:
        self.folder = folder
        return self


def presets() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.yaml"))


def read_layers(
    source: ConfigFile, folder: Path = Path(), via: tuple[Path, ...] = ()
) -> list[Layer]:
    """A preset or file, after everything that it extends."""
    name = os.fspath(source)
    path = PRESETS / f"{name}.yaml" if name in presets() else folder / Path(name).expanduser()
    place = f"{via[-1].name}: extends: " if via else ""
    if not path.is_file():
        raise SetupError(f'{place}no preset or file named "{name}". {suggest(name, presets())}')
    path = path.resolve()
    if path in via or len(via) > MAX_DEPTH:
        raise SetupError(f"{place}{name} ends up extending itself.")
    values = _read_yaml(path, name)
    parents = values.pop("extends", None) or []
    parents = parents if isinstance(parents, list) else [parents]
    inherited = [read_layers(str(parent), path.parent, (*via, path)) for parent in parents]
    return [*(layer for layers in inherited for layer in layers), Layer(name, values)]


def nested(key: str, value: Any) -> dict[str, Any]:
    """Turn `a.b` and a value into `{a: {b: value}}`."""
    if not all(key.split(".")) or key.count(".") > MAX_DEPTH:
        raise SetupError(f'"{key}" is not a setting: write it like eliminator.coverage.')
    for name in reversed(key.split(".")):
        value = {name: value}
    return value


def assignment(text: str) -> Layer:
    """One `--set a.b=value`."""
    key, equals, value = text.partition("=")
    if not equals:
        raise SetupError(f'--set {text}: write it as key=value, like "eliminator.use=lowest".')
    return Layer("--set", nested(key.strip(), Typed(value)))


def long_form(value: Any) -> Any:
    """Turn a part's `NAME` or `provider:name` into `{use: ...}`, and `none` into None."""
    if isinstance(value, Typed) and value.lstrip().startswith(("{", "[")):
        value = value.parsed()
    if not isinstance(value, str):
        return value
    if value.lower() in ("none", "null"):
        return None
    use, colon, name = value.partition(":")
    return {"use": use, "name": name} if colon else {"use": use}


def merge(under: Any, over: Any) -> Any:
    """Lay one value over another. Naming another plugin drops the old one's settings."""
    if isinstance(under, Mapping) and isinstance(over, str) and not over.startswith("{"):
        over = long_form(over)
    if not isinstance(over, Mapping):
        return over
    under = long_form(under)
    if not isinstance(under, Mapping):
        return dict(over)
    if "use" in under and over.get("use", under["use"]) != under["use"]:
        return dict(over)
    return {**under, **{key: merge(under.get(key), value) for key, value in over.items()}}


class _Loader(yaml.SafeLoader):
    """PyYAML keeps the last of two equal keys, which would drop a setting without a word."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f'"{key.value}" is given twice'
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def _read_yaml(path: Path, name: str) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise SetupError(f"{name} is over {MAX_BYTES:,} bytes, too large for a config.")
    try:
        values = yaml.load(path.read_bytes(), _Loader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise SetupError(f"{name}: {line}not valid YAML ({error.problem}).") from error
    except (yaml.YAMLError, OSError, ValueError, RecursionError) as error:
        raise SetupError(f"{name} cannot be read as UTF-8 YAML ({first_line(error)}).") from error
    if not isinstance(values, dict | None):
        raise SetupError(f'{name}: a config is a list of "key: value" lines, like "model: ...".')
    return dict(_located(values or {}, path, iter(range(MAX_VALUES)), 0))


def _located(value: Any, path: Path, allowance: Iterator[int], depth: int) -> Any:
    # Aliases let a small file hold a huge or endless tree.
    if depth > MAX_DEPTH or next(allowance, None) is None:
        raise SetupError(
            f"{path.name} nests over {MAX_DEPTH} deep or holds over {MAX_VALUES:,} values."
        )
    if isinstance(value, dict):
        return {str(key): _located(v, path, allowance, depth + 1) for key, v in value.items()}
    if isinstance(value, list):
        return [_located(item, path, allowance, depth + 1) for item in value]
    return Written(value).within(path.parent) if isinstance(value, str) else value
