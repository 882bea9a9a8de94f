"""The multiple-choice methods that `--method` names, as configs of the `choose` graph."""

from collections.abc import Callable
from typing import Any

from deixis.configs.config import Config
from deixis.core import registry
from deixis.core.errors import SetupError, suggest

DEFAULT = "default"
ELIMINATING = ("poe", "conformal")


def method_config(configure: Callable[..., Config], method: str, **overrides: Any) -> Config:
    """Call `configure(*presets, **overrides)` with what makes `choose` follow a method.

    `poe` and `conformal` are presets, so a user's config can still change their parts. A scorer's
    name is that scorer alone, with no elimination.
    """
    method = method.lower()
    if method == DEFAULT:
        return configure(**overrides)
    if method in ELIMINATING:
        fixed = {"eliminator": "conformal"} if method == "conformal" else {}
        return configure(method, **{**fixed, **overrides})
    if method not in registry.names("scorer"):
        known = [DEFAULT, *ELIMINATING, *registry.names("scorer")]
        raise SetupError(f'--method: no method named "{method}". {suggest(method, known)}')
    # `poe` is here for its plain `mcp`, which any other scorer's name replaces.
    alone = {"scorer": method, "eliminator": None, "repredictor": None}
    return configure("poe", **{**alone, **overrides})
