"""The tools that show and change the cart."""

from abc import abstractmethod
from typing import ClassVar, Literal

from pydantic import BaseModel, Field

from deixis.agents.shopping.cart import Cart, Line
from deixis.agents.shopping.replies import agree, sentence, the, value_of
from deixis.agents.shopping.shop import in_stock, line_of, size_among
from deixis.core.errors import UserError
from deixis.core.reference import Referent
from deixis.tools.tool import Answer, Call, Tool

MAX_QUANTITY = 999


class CartChange(Tool):
    """A change that "no, the other one" or "undo" can take back."""

    @abstractmethod
    def change(self, cart: Cart, item: Referent, call: Call) -> str:
        """Make the change for one item, and say what was done. Raise `UserError` to refuse."""

    def run(self, call: Call) -> str:
        cart, said = Cart(call.memory), []
        last = call.memory.get("last_change", {})
        if call.corrects and last.get("about") == list(call.corrects):
            said += ["I took back the last change."] * (
                last["before"] != call.memory.get("cart", [])
            )
            call.memory["cart"] = last["before"]
        _note_change(call)
        for item in call.referents:
            try:
                said.append(self.change(cart, item, call))
            except UserError as refusal:
                said.append(sentence(str(refusal)))
        return " ".join([*said, cart.summary()])


def _note_change(call: Call) -> None:
    about = [item.id for item in call.referents]
    call.memory["last_change"] = {"about": about, "before": call.memory.get("cart", [])}


def _line(cart: Cart, item: Referent, quantity: int, size: str, call: Call) -> Line:
    """A line to add to the cart, if the shop can supply it."""
    if call.context.has_catalogue and not call.context.is_listed(item):
        raise UserError(f"{the(item)} {agree(item, 'is', 'are')} not in the catalogue")
    stock = in_stock(item)
    if stock == 0:
        raise UserError(f"{the(item)} {agree(item, 'is', 'are')} out of stock")
    if stock and cart.count(item.id) + quantity > stock:
        raise UserError(f"there are only {stock} of {the(item)} in stock")
    if cart.count(item.id) + quantity > MAX_QUANTITY:
        raise UserError(f"a cart holds at most {MAX_QUANTITY} of an item")
    if size and "sizes" in item.attributes and not size_among(item, size):
        comes = agree(item, "comes", "come")
        raise UserError(f"{the(item)} {comes} in {value_of(item, 'sizes')}, but not in {size}")
    return line_of(item, quantity, size)


class AddToCart(CartChange):
    """Put items in the cart."""

    class Arguments(BaseModel):
        quantity: int = Field(default=1, ge=1, le=MAX_QUANTITY, description="Of each item.")
        size: str = Field(default="", max_length=40)

    def change(self, cart: Cart, item: Referent, call: Call) -> str:
        line = _line(cart, item, call.arguments.quantity, call.arguments.size, call)
        cart.add(line)
        return f"Added {line}."


class RemoveFromCart(CartChange):
    """Take items out of the cart."""

    class Arguments(BaseModel):
        quantity: int | None = Field(default=None, ge=1, description="All of them, if not given.")
        size: str = Field(default="", max_length=40)

    def change(self, cart: Cart, item: Referent, call: Call) -> str:
        size = call.arguments.size and (
            size_among(item, call.arguments.size) or call.arguments.size
        )
        if removed := cart.remove(item.id, call.arguments.quantity, size or None):
            return f"Removed {removed} x {item.description}."
        raise UserError(f"your cart doesn't hold {the(item)}{f' in {size}' * bool(size)}")


class ChangeCartItem(CartChange):
    """Set the quantity or the size of an item that is in the cart."""

    class Arguments(BaseModel):
        quantity: int | None = Field(default=None, ge=0, le=MAX_QUANTITY)
        size: str = Field(default="", max_length=40)

    def change(self, cart: Cart, item: Referent, call: Call) -> str:
        held = [line for line in cart.lines if line.id == item.id]
        if not held:
            raise UserError(f"your cart doesn't hold {the(item)}")
        last, rest = held[-1], Cart({"cart": call.memory["cart"]})
        rest.remove(item.id, size=last.size)
        quantity = last.quantity if call.arguments.quantity is None else call.arguments.quantity
        if not quantity:
            cart.lines = rest.lines
            return f"Removed {the(item)}."
        line = _line(rest, item, quantity, call.arguments.size or last.size, call)
        rest.add(line)
        cart.lines = rest.lines
        return f"Changed that to {line}."


class ShowCart(Tool):
    """List what is in the cart, with the total."""

    needs: ClassVar[Literal["nothing", "referents"]] = "nothing"

    def run(self, call: Call) -> Answer:
        cart = Cart(call.memory)
        text = "\n".join([cart.summary(), *(f"- {line}" for line in cart.lines)])
        return Answer(text, list(dict.fromkeys(line.id for line in cart.lines)))


class EmptyCart(Tool):
    """Take everything out of the cart."""

    needs: ClassVar[Literal["nothing", "referents"]] = "nothing"

    def run(self, call: Call) -> str:
        _note_change(call)
        Cart(call.memory).lines = []
        return "Your cart is now empty."


class Undo(Tool):
    """Take back the last change to the cart."""

    needs: ClassVar[Literal["nothing", "referents"]] = "nothing"

    def run(self, call: Call) -> str:
        last = call.memory.pop("last_change", None)
        if not last or last["before"] == call.memory.get("cart", []):
            return "There is no change to take back."
        call.memory["cart"] = last["before"]
        return f"I took back the last change. {Cart(call.memory).summary()}"
