"""Work out what a person means by a picture and some words, and ask when that can't be told."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from deixis.agents.conversation import chat
    from deixis.core.decision import Candidate, Decision
    from deixis.core.errors import DeixisError, RunError, SetupError, UserError
    from deixis.core.picture import Picture
    from deixis.graphs.base import load
    from deixis.models.scripted import ScriptedModel

__version__ = "0.1.0"
__all__ = [
    "Candidate",
    "Decision",
    "DeixisError",
    "Picture",
    "RunError",
    "ScriptedModel",
    "SetupError",
    "UserError",
    "chat",
    "load",
]

# Imported on first use, so that `import deixis` and `deixis --help` stay quick.
_HOMES = {
    "Candidate": "core.decision",
    "Decision": "core.decision",
    "DeixisError": "core.errors",
    "Picture": "core.picture",
    "RunError": "core.errors",
    "ScriptedModel": "models.scripted",
    "SetupError": "core.errors",
    "UserError": "core.errors",
    "chat": "agents.conversation",
    "load": "graphs.base",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'deixis' has no attribute {name!r}")
    return getattr(import_module(f"deixis.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
