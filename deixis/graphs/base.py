"""A graph as a plugin, and loading one from a config."""

from abc import abstractmethod
from functools import cached_property
from typing import Any, ClassVar

from langgraph.graph.state import CompiledStateGraph

from deixis.configs.config import Config
from deixis.configs.layers import Source
from deixis.core import registry
from deixis.core.errors import SetupError
from deixis.core.plugin import Plugin

Compiled = CompiledStateGraph[Any, Any, Any, Any]


class Graph(Plugin):
    """The parts and settings of a LangGraph graph."""

    kind: ClassVar[str] = "graph"

    @abstractmethod
    def build(self) -> Compiled:
        """Wire the parts together."""

    @classmethod
    def implied(cls, config: Config) -> dict[str, Any]:
        """Overrides without which this graph would ignore what a config plainly asks of it."""
        return {}

    @cached_property
    def compiled(self) -> Compiled:
        return self.build()


def load(source: Source = "choose", /, config: Source | None = None, **overrides: Any) -> Compiled:
    """The graph of a preset or a YAML file, as an ordinary compiled LangGraph graph.

    `config` is a second preset or file to lay over the first. Each override replaces a top-level
    key: by a name, a dict of settings, a plugin or, for a model, any LangChain chat model.
    """
    given = Config(source, config, overrides=overrides)
    if (name := given.chosen("graph")) and name in registry.names(Graph.kind):
        overrides = {**overrides, **registry.find(Graph.kind, name).implied(given)}
    with Config(source, config, overrides=overrides) as parts:
        if parts.chosen("agent") and not parts.chosen("graph"):
            raise SetupError(f"{source} names an assistant and no graph: open it with deixis.chat.")
        graph = parts.part("graph", Graph, "choose")
    return graph.compiled
