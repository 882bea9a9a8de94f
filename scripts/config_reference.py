"""Write docs/config-reference.md from the schema: python scripts/config_reference.py"""

import json
from pathlib import Path
from typing import Any

from deixis.configs.layers import PRESETS, presets
from deixis.configs.schema import SLOTS, json_schema
from deixis.core import registry
from deixis.core.files import HEADS

PAGE = Path(__file__).parent.parent / "docs" / "config-reference.md"


def table(rows: list[list[str]], *headers: str) -> str:
    cells = [[" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in rows]
    # Unpadded, so that one longer description changes one line of the page.
    return "\n".join(f"| {' | '.join(row)} |" for row in [headers, ["---"] * len(headers), *cells])


def type_of(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(map(type_of, schema["anyOf"]))
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if "items" in schema:
        return f"list of {type_of(schema['items'])}"
    return schema.get("format") or schema.get("type") or schema.get("$ref", "any").split("/")[-1]


def built_in(kind: str, name: str) -> bool:
    return registry.installed()[kind][name][0].module.startswith("deixis.")


def render() -> str:
    definitions = json_schema()["$defs"]
    about = {name: (PRESETS / f"{name}.yaml").read_text().split("\n")[0] for name in presets()}
    parts = [
        "# Config reference",
        "Generated from the schema by `python scripts/config_reference.py`. "
        "[Configs](config.md) explains how these are combined.",
        "## Top-level keys",
        table([[f"`{key}`", *slot] for key, slot in SLOTS.items()], "Key", "Kind", "Purpose"),
        "Beside these, each graph and assistant has a key of its own name for its settings, and "
        "`tracing` is true or false.",
        "## Presets",
        table([[f"`{name}`", line.lstrip("# ")] for name, line in about.items()], "Preset", "Use"),
    ]
    for kind in sorted(registry.installed()):
        plugins = [each for each in definitions[kind]["anyOf"][1:] if built_in(kind, each["title"])]
        parts += [f"## Kind `{kind}`"] if plugins else []
        for plugin in plugins:
            parts += [f"### `{plugin['title']}`", plugin["description"]]
            rows = [
                [
                    f"`{name}`",
                    type_of(setting),
                    f"`{json.dumps(setting['default'])}`" if "default" in setting else "",
                    setting.get("description", ""),
                ]
                for name, setting in plugin["properties"].items()
                if name != "use"
            ]
            parts += [table(rows, "Setting", "Type", "Default", "Meaning")] if rows else []
    # A default that is a shipped file is shown by its place in the package.
    return "\n\n".join(parts).replace(f"{HEADS.parent.parent}/", "") + "\n"


if __name__ == "__main__":
    PAGE.write_text(render())
