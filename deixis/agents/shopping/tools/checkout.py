"""The tool that hands the cart over to the shop's own checkout."""

import re
from typing import Any, ClassVar, Literal
from urllib.parse import quote

from deixis.agents.shopping.cart import Cart, Line
from deixis.agents.shopping.tools.buying import ShowCart
from deixis.core.errors import suggest
from deixis.tools.tool import Answer, Call, Tool

FIELD = re.compile(r"\{([^{}]*)\}")
LINE_FIELDS = ("id", "sku", "variant_id", "quantity")


def checked_templates(link: str, line: str) -> None:
    if link and not (re.match("https?://", link) and FIELD.findall(link) == ["lines"]):
        raise ValueError("write checkout_link like https://shop.example/cart/{lines}")
    for name in {*FIELD.findall(line)} - {*LINE_FIELDS}:
        raise ValueError(f"checkout_line has no field {{{name}}}. {suggest(name, LINE_FIELDS)}")


class Checkout(Tool):
    """Hand the cart over to the shop, where the shopper pays."""

    needs: ClassVar[Literal["nothing", "referents"]] = "nothing"
    examples: ClassVar[tuple[str, ...]] = ("I'd like to pay", "Check out")

    link: str = ""
    line: str = ""
    separator: str = ","
    contact: str = ""

    def offer(self, call: Call) -> str:
        return "go to the checkout"

    def run(self, call: Call) -> Answer:
        cart, shown = Cart(call.memory), ShowCart().run(call)
        if not cart.lines:
            return shown
        lines = [self._filled(each) for each in cart.lines]
        link = self.link.replace("{lines}", self.separator.join(lines)) * all(lines)
        order: dict[str, Any] = {"lines": [each.model_dump() for each in cart.lines]}
        order |= {"total": cart.total, "link": link or None}
        way = (
            f"Pay here: {link}"
            if link
            else f"I can't take payment: please pay the shop. {self.contact}"
        )
        # The catalogue may have changed since this message was read.
        text = "\n".join([*call.memory.pop("news", []), shown.text, way.strip()])
        return Answer(text, shown.mentioned, {"checkout": order})

    def _filled(self, line: Line) -> str:
        """Nothing, if the line lacks a field: a link without it would buy the wrong things."""
        values = {name: quote(str(getattr(line, name)), "") for name in FIELD.findall(self.line)}
        return FIELD.sub(lambda found: values[found[1]], self.line) * all(values.values())
