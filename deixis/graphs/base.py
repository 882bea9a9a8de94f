"""A graph as a plugin, and loading one from a config."""

from abc import abstractmethod
from functools import cached_property
from typing import Any, ClassVar

from langgraph.checkpoint.serde import _msgpack
from langgraph.graph.state import CompiledStateGraph

from deixis.configs.config import Config
from deixis.configs.layers import ConfigFile
from deixis.core.decision import Decision
from deixis.core.errors import SetupError
from deixis.core.plugin import Plugin

Compiled = CompiledStateGraph[Any, Any, Any, Any]

# A user's own checkpointer must rebuild a decision, and LangGraph has no public way to allow one.
_msgpack.SAFE_MSGPACK_TYPES |= {(Decision.__module__, Decision.__name__)}


class Graph(Plugin):
    """The parts and settings of a LangGraph graph."""

    kind: ClassVar[str] = "graph"

    @abstractmethod
    def build(self) -> Compiled:
        """Wire the parts together."""

    @cached_property
    def compiled(self) -> Compiled:
        return self.build()


def load(
    source: ConfigFile | None = None, /, config: ConfigFile | None = None, **overrides: Any
) -> Compiled:
    """The compiled LangGraph graph of a preset or a YAML file. By default it is `choose`.

    `config` is a second preset or file to lay over the first. Each override replaces a top-level
    key: by a name, a dict of settings, a plugin or, for a model, any LangChain chat model.
    """
    with Config(source, config, overrides=overrides) as parts:
        if parts.chosen("agent") and not parts.chosen("graph"):
            raise SetupError(
                f"{source or config} names an assistant and no graph: open it with deixis.chat."
            )
        graph = parts.part("graph", Graph, "choose")
    return graph.compiled
