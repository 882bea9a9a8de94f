"""What a server works with."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from deixis.agents.base import Agent
from deixis.agents.crisis.agent import CrisisAssistant
from deixis.agents.shopping.agent import ShoppingAgent
from deixis.configs.config import Config
from deixis.core import registry
from deixis.core.errors import SetupError, log
from deixis.core.execution import Executor
from deixis.graphs.choose import Choose
from deixis.graphs.perturb import Perturb
from deixis.graphs.triage import Triage
from deixis.web.callers import ASSISTANTS, DESK, SHOP
from deixis.web.settings import ServerSettings

TAKEN = ("shop", "crisis", "ask", "api", "static", "v1", "mcp", "health")


@dataclass(frozen=True)
class Parts:
    """Every visitor shares them, and so their models."""

    shopping: ShoppingAgent
    crisis: CrisisAssistant
    choose: Choose
    perturb: Perturb
    executor: Executor
    others: Mapping[str, Agent] = field(default_factory=dict)
    """Any further assistants, by name."""
    tracing: bool = False
    server: ServerSettings = field(default_factory=ServerSettings)

    @classmethod
    def of(cls, config: Config) -> Self:
        """A setting that names no job goes to Ask, or to the shop, so those are built first."""
        choose = config.part("graph", Choose, "choose")
        shopping = config.part("agent", ShoppingAgent, "shopping")
        crisis = config.part("agent", CrisisAssistant, "crisis")
        others, built_in = {}, {"shopping", "crisis", shopping.name, crisis.name}
        for name in set(registry.names(Agent.kind)) - built_in:
            try:
                others[name] = config.part(name, Agent, name)
            except SetupError as error:
                if config.chosen("agent") == name:
                    raise
                log.warning(f"The {name} assistant has no page: {error}")
        perturb = config.part("graph", Perturb, "perturb")
        executor = config.part("executor", Executor, "local")
        server = config.part("server", ServerSettings, "http")
        return cls(shopping, crisis, choose, perturb, executor, others, config.tracing, server)

    @cached_property
    def triage_alone(self) -> Triage:
        """Triage that reads nothing from the store."""
        return self.crisis.triage.replaced(store=None)

    @property
    def assistants(self) -> dict[str, Agent]:
        """By the names that addresses give them."""
        others = {_address(name): agent for name, agent in sorted(self.others.items())}
        return {"shopping": self.shopping, "crisis": self.crisis, **others}


def scope_of(assistant: str) -> str:
    return {"shopping": SHOP, "crisis": DESK}.get(assistant, ASSISTANTS)


def _address(name: str) -> str:
    plain = re.sub(r"[^\w-]", "-", name, flags=re.ASCII)
    return f"{plain}-assistant" if plain in TAKEN else plain
