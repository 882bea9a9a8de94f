"""Assistants, and conversations with them. Each built-in assistant is a package here."""

from typing import TYPE_CHECKING

from deixis.core.exports import lazily

if TYPE_CHECKING:
    from deixis.agents.base import Agent, Source
    from deixis.agents.conversation import Conversation, chat
    from deixis.agents.crisis.agent import CrisisAssistant
    from deixis.agents.scene_agent import SceneAgent
    from deixis.agents.shopping.agent import ShoppingAgent
    from deixis.agents.shopping.catalogue.products import Product, Variant
    from deixis.agents.shopping.catalogue.readers.base import CatalogueReader
    from deixis.core.scene import SceneObject
    from deixis.graphs.turn import ChatReply, Request, Turn

__all__ = [
    "Agent",
    "CatalogueReader",
    "ChatReply",
    "Conversation",
    "CrisisAssistant",
    "Product",
    "Request",
    "SceneAgent",
    "SceneObject",
    "ShoppingAgent",
    "Source",
    "Turn",
    "Variant",
    "chat",
]
__getattr__ = lazily(__name__, __file__)
