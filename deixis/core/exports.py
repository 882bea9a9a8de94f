"""A package's public names, each imported on first use so that `deixis --help` stays quick."""

import ast
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any


def lazily(package: str, file: str) -> Callable[[str], Any]:
    """The `__getattr__` of a package whose `file` imports its names under `TYPE_CHECKING`."""

    def find(name: str) -> Any:
        if name in import_module(package).__all__:
            for node in ast.walk(ast.parse(Path(file).read_bytes())):
                if isinstance(node, ast.ImportFrom) and name in [each.name for each in node.names]:
                    return getattr(import_module(str(node.module)), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
