"""The shopping assistant: its catalogue, cart, tools and replies."""

from typing import TYPE_CHECKING

from deixis.core.exports import lazily

if TYPE_CHECKING:
    from deixis.agents.shopping.agent import ShoppingAgent
    from deixis.agents.shopping.cart import Cart
    from deixis.agents.shopping.shop import Shop

__all__ = ["Cart", "Shop", "ShoppingAgent"]
__getattr__ = lazily(__name__, __file__)
