"""Reading a config and building the parts that it names."""

from typing import TYPE_CHECKING

from deixis.core.exports import lazily

if TYPE_CHECKING:
    from deixis.configs.config import Config
    from deixis.configs.layers import presets
    from deixis.configs.schema import json_schema
    from deixis.core.plugin import Plugin, part

__all__ = ["Config", "Plugin", "json_schema", "part", "presets"]
__getattr__ = lazily(__name__, __file__)
