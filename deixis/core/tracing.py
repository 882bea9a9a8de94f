"""Keeping LangChain from sending users' words to LangSmith."""

import os
import sys

SWITCH = "LANGSMITH_TRACING_V2"
"""Of the variables that turn tracing on, the one that overrules the others."""


def set_tracing(enabled: bool) -> None:
    """Turn tracing on or off, whatever the environment says, for this process and its children."""
    os.environ[SWITCH] = str(enabled).lower()
    # With tracing off, LangChain raises if it finds one of its retired switches.
    for retired in ("LANGCHAIN_TRACING", "LANGCHAIN_HANDLER"):
        os.environ.pop(retired, None)
    if langsmith := sys.modules.get("langsmith"):  # It reads the environment only once.
        langsmith.configure(enabled=enabled)
