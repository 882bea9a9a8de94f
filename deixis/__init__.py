"""Work out what a person means by a picture and some words, and ask when that can't be told."""

from typing import TYPE_CHECKING

from deixis.core.exports import lazily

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
__getattr__ = lazily(__name__, __file__)


def __dir__() -> list[str]:
    return __all__
