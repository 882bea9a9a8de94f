"""Whatever is under test, behind one call: a graph, a model or a Python function."""

import importlib
import inspect
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.util import module_from_spec, spec_from_file_location
from numbers import Integral, Real
from pathlib import Path
from typing import Any
from uuid import uuid4

from langchain_core.language_models import BaseChatModel

from deixis.configs.config import Config
from deixis.configs.layers import Layer, assignment, presets
from deixis.core import registry
from deixis.core.decision import FAILURES, Decision
from deixis.core.errors import NoAnswer, SetupError, first_line, suggest
from deixis.core.execution import concurrency_of
from deixis.core.fingerprint import fingerprint
from deixis.core.rows import column_key
from deixis.evals.robustness.examples import Examples, Label, LabelledText, Task
from deixis.evals.runner import Record
from deixis.graphs.base import Graph
from deixis.graphs.choose import Choose
from deixis.graphs.triage import Triage
from deixis.models.base import Model
from deixis.models.cache import with_cached_models
from deixis.tools.triage.base import INFORMATIVENESS

POST_PARAMETERS = ("text", "images", "image", "id", "author", "time", "event")
QUESTION_PARAMETERS = ("question", "text", "options", "images", "image", "id", "hint")


@dataclass(frozen=True)
class System:
    call: Callable[[LabelledText, str], Any]
    """Answers an example whose text is the given one."""
    identity: str
    """Saved answers are reused while this stays the same."""
    concurrency: int = 1

    def answer(self, example: LabelledText, text: str, classes: Sequence[str]) -> Record:
        """A record with the `prediction`, and the right answer's `probability` where known."""
        reply = self.call(example, text)
        if isinstance(reply, Mapping) and isinstance(reply.get("decision"), Decision):
            informative = reply.get("informative_probability")
            if tuple(classes) == INFORMATIVENESS and informative is not None:
                chances = dict(zip(classes, (informative, 1 - informative), strict=True))
                label = INFORMATIVENESS[informative < 0.5]
                return _record(reply["decision"].status, label, chances.get(str(example.label)))
            reply = reply["decision"]
        if isinstance(reply, Decision):
            return _from_decision(reply, example, classes)
        if (
            isinstance(reply, Mapping)
            and reply
            and all(isinstance(p, Real) for p in reply.values())
        ):
            rated = {_label(key, example, classes): float(p) for key, p in reply.items()}
            return _record("answered", max(rated, key=rated.__getitem__), rated.get(example.label))
        return _record("answered", _label(reply, example, classes), None)


def system_of(given: Any, examples: Examples, assignments: Sequence[str] = ()) -> System:
    """Take a preset, a YAML file, a model, a graph, a function, or `module:name` for any of them.

    `assignments` are settings such as `eliminator=none`, for the first three.
    """
    flags = [assignment(each) for each in assignments]
    if isinstance(given, os.PathLike) or (isinstance(given, str) and _is_config(given)):
        with Config(given, flags=flags) as config:
            graph = configured_graph(config, examples.task)
        return system_of(graph, examples)
    named_model = isinstance(given, str) and given.partition(":")[0] in registry.names(Model.kind)
    if named_model or isinstance(given, Model | BaseChatModel):
        flags = [Layer("--system", {"model": given, **asking_the_model(examples.task)}), *flags]
        with Config(flags=flags) as config:
            graph = configured_graph(config, examples.task)
        return system_of(graph, examples)
    if isinstance(given, str):
        return system_of(_imported(given), examples, assignments)
    if assignments:
        raise SetupError(f"{assignments[0]}: only a preset, a YAML file or a model takes settings.")
    if isinstance(given, Triage):
        given = given.replaced(store=None)  # So that the user's stored posts cannot sway a figure.
    if isinstance(given, Graph):
        call = partial(_invoke_plugin, with_cached_models(given))
        return System(call, fingerprint(given), concurrency_of(given))
    # Nothing shows when a function's weights or imports change, so its answers are never reused.
    if hasattr(given, "invoke"):
        return System(partial(_invoke, given), uuid4().hex)
    if callable(given):
        return System(partial(_call, given, _parameters(given, examples.task)), uuid4().hex)
    raise SetupError(f"A system is a graph, a model or a function, not {type(given).__name__}.")


def asking_the_model(task: Task) -> dict[str, str]:
    """The config under which `model` is what answers."""
    return {} if task == "choice" else {"classifier": "zero_shot"}


def configured_graph(config: Config, task: Task) -> Graph:
    usual, unfit = ("choose", Triage) if task == "choice" else ("triage", Choose)
    graph = config.part("graph", Graph, usual)
    if isinstance(graph, unfit) or config.chosen("graph") in ("perturb", "resolve"):
        raise SetupError(
            f'The graph "{config.chosen("graph")}" cannot do this data\'s task: use {usual}.'
        )
    return graph


def _is_config(name: str) -> bool:
    return name in presets() or name.lower().endswith((".yaml", ".yml"))


def _imported(name: str) -> Any:
    """`package.module:attribute`, or `path/to/file.py:attribute`."""
    where, _, attribute = name.rpartition(":")
    if not where:
        raise SetupError(
            f'"{name}" is no preset, YAML file, provider:model or module:function. '
            f"{suggest(name, [*presets(), *registry.names(Model.kind)])}"
        )
    file = Path(where).expanduser() if where.endswith(".py") else None
    if file and not file.is_file():
        raise SetupError(f"{where}: no such file.")
    # As under `python file.py`, the code can import what lies beside it.
    sys.path.append(str(file.parent.absolute() if file else Path.cwd()))
    try:
        found = vars(importlib.import_module(where)) if file is None else _run(file)
    except Exception as error:
        cause = f"{type(error).__name__}: {first_line(error)}"
        raise SetupError(f"{where} cannot be imported ({cause}).") from error
    if attribute not in found:
        public = [name for name in found if not name.startswith("_")]
        raise SetupError(f'{where} has no "{attribute}". {suggest(attribute, public)}')
    return found[attribute]


def _run(file: Path) -> dict[str, Any]:
    # Under a name of its own, since the file may be called model.py or random.py.
    spec = spec_from_file_location(f"deixis_system_{uuid4().hex}", file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return vars(module)


def _parameters(function: Callable[..., Any], task: Task) -> list[str]:
    """Which of the values on offer a function takes, going by its parameters' names."""
    offered = QUESTION_PARAMETERS if task == "choice" else POST_PARAMETERS
    names = []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            return list(offered)
        if name in offered and parameter.kind is not parameter.POSITIONAL_ONLY:
            names.append(name)
        elif parameter.default is parameter.empty:
            raise SetupError(
                f'The function\'s parameter "{name}" cannot be filled: name its parameters from '
                f"{', '.join(offered)}."
            )
    if not {"text", "question"} & set(names):
        raise SetupError(f'The function needs a parameter named "{offered[0]}".')
    return names


def _invoke_plugin(graph: Graph, example: LabelledText, text: str) -> Any:
    return _invoke(graph.compiled, example, text)


def _invoke(graph: Any, example: LabelledText, text: str) -> Any:
    return graph.invoke(example.as_input(text))


def _call(function: Callable[..., Any], names: list[str], example: LabelledText, text: str) -> Any:
    images = [str(picture) for picture in example.pictures]
    values = example.as_input(text) | {"id": example.id, "text": text, "images": images}
    values["image"] = images[0] if images else None
    return function(**{name: values[name] for name in names})


def _from_decision(decision: Decision, example: LabelledText, classes: Sequence[str]) -> Record:
    if decision.status in FAILURES:
        return _record(decision.status, None, None) | {"detail": decision.detail}
    if not decision.selected:
        return _record(decision.status, None, None)
    if example.options:
        label = _label(decision.answer, example, classes)
    else:
        # A graph may know classes that the data lacks. Such an answer is wrong, not unreadable.
        named = str(
            decision.selected[0].id if isinstance(decision.selected[0].id, str) else decision.answer
        )
        label = next((name for name in classes if column_key(name) == column_key(named)), named)
    right = example.named(example.label)
    chances = [c.probability for c in decision.candidates if right in (c.id, c.text)]
    return _record(decision.status, label, sum(chances) if chances else None)


def _label(reply: Any, example: LabelledText, classes: Sequence[str]) -> Label:
    """The class or option that a reply names, in whatever letter case. Nothing is guessed."""
    options = example.options
    if reply is None:
        raise NoAnswer("refused", "The system gave no answer.")
    if options and isinstance(reply, Integral) and 0 <= int(reply) < len(options):
        reply = options[int(reply)]
    if tuple(classes) == INFORMATIVENESS and reply in (True, False):
        return INFORMATIVENESS[not reply]
    names = list(options or classes)
    alike = [name for name in names if name == str(reply)] or list(
        dict.fromkeys(name for name in names if column_key(name) == column_key(str(reply)) != "")
    )
    if len(set(alike)) != 1:
        wanted = "option" if options else "class"
        raise NoAnswer("unparsable", f'The answer "{str(reply)[:80]}" names no {wanted}.')
    return options.index(alike[0]) if options else alike[0]


def _record(status: str, prediction: Label | None, probability: float | None) -> Record:
    return {"status": status, "prediction": prediction, "probability": probability}
