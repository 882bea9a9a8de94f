"""LangGraph state machines. These files hold wiring; the logic is in `deixis.tools`."""

from typing import TYPE_CHECKING

from deixis.core.exports import lazily

if TYPE_CHECKING:
    from deixis.graphs.base import Graph, load
    from deixis.graphs.choose import Choose
    from deixis.graphs.dialogue import build_dialogue
    from deixis.graphs.loop import LoopState, add_loop, build_loop
    from deixis.graphs.perturb import Perturb
    from deixis.graphs.resolve import Resolve
    from deixis.graphs.triage import Triage

__all__ = [
    "Choose",
    "Graph",
    "LoopState",
    "Perturb",
    "Resolve",
    "Triage",
    "add_loop",
    "build_dialogue",
    "build_loop",
    "load",
]
__getattr__ = lazily(__name__, __file__)
